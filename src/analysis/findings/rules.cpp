#include "pvanalyze/analysis/findings/rules.h"

namespace pvanalyze {

const std::vector<Rule>& all_rules() {
  static const std::vector<Rule> table = [] {
    std::vector<Rule> all;
    // clang-format off
    for (const std::vector<Rule>& rules : {
        recording_rules(),
        cpu_rules(),
        gc_rules(),
        memory_rules(),
        leak_rules(),
        limit_rules(),
        jit_rules(),
        exception_rules(),
        lock_rules(),
        hang_rules(),
        startup_rules(),
        request_rules(),
        await_rules(),
        call_rules(),
        database_rules(),
        thread_pool_rules(),
    }) all.insert(all.end(), rules.begin(), rules.end());
    // clang-format on
    return all;
  }();
  return table;
}

}  // namespace pvanalyze

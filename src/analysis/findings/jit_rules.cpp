// Time spent compiling.
#include <fmt/format.h>

#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/jit/jit_subject.h"

namespace pvanalyze {
namespace {

constexpr Threshold jit_heavy_threshold{100, 20};  // ms, and percent of the time

Findings find_heavy_jit(const Survey& survey) {
  const JitTotals& totals = survey.part<JitPart>().totals;
  const double percent = survey.percent_of_time(totals.foreground_ms);
  if (!jit_heavy_threshold.is_reached(totals.foreground_ms, percent)) return {};
  return {{fmt::format("Threads waited {:.1f} ms for {}, {:.1f}% of the time.", totals.foreground_ms,
                       counted(totals.count - totals.background_count, "compilation"), percent),
           {"jitstats", "--top 10 --group-by module"},
           totals.foreground_ms}};
}

}  // namespace

std::vector<Rule> jit_rules() {
  return {{.code = "jitHeavy",
           .title = "JIT-heavy start-up",
           .cure = "Publish with ReadyToRun, which compiles most methods beforehand.",
           .find = find_heavy_jit}};
}

}  // namespace pvanalyze

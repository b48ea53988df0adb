#include "pvanalyze/analysis/locks/thread_stays.h"

#include <algorithm>

namespace pvanalyze {
namespace {

constexpr double longest_gap_between_samples_ms = 1000;

bool enters_lock(const FrameName& name) {
  const std::string_view type = name.type();
  const bool is_lock = type == "System.Threading.Monitor" || type == "System.Threading.Lock" ||
                       type == "System.Threading.ReaderWriterLockSlim";
  return is_lock && name.method().find("Enter") != std::string_view::npos;
}

}  // namespace

Stays last_stays(CpuSamples& samples, const CallSites& sites) {
  Stays all;
  Stay* stay = nullptr;
  samples.replay([&](const CpuSamples::Stretch& stretch) {
    const Origin& origin = stretch.samples.origin;
    if (stretch.ends_ms.empty()) return;
    const double begin_ms = stretch.ends_ms.front() - stretch.lengths_ms.front();
    if (stay == nullptr || stay->origin.thread != origin.thread) {
      stay = &(all[origin.thread] = {origin, begin_ms});
    } else if (sites.stack_of(stay->origin.site) != sites.stack_of(origin.site) ||
               begin_ms - stay->until_ms > longest_gap_between_samples_ms) {
      *stay = {.origin = origin, .since_ms = begin_ms, .is_only = false};
    }
    stay->until_ms = stretch.ends_ms.back();
  });

  HashMap<ProcessId, double> ends_ms;
  for (const auto& [thread, last] : all)
    ends_ms[thread.process] = std::max(ends_ms[thread.process], last.until_ms);
  Stays lasting;
  for (const auto& [thread, last] : all) {
    if (ends_ms[thread.process] - last.until_ms <= longest_gap_between_samples_ms) lasting[thread] = last;
  }
  return lasting;
}

bool waits_for_lock(CallSites& sites, SiteId site) {
  for (const FunctionId function : sites.methods(site)) {
    const FrameName& name = sites.code().function(function).name;
    if (enters_lock(name)) return true;
    const bool may_be_part_of_it = name.kind() != FrameName::Kind::method ||
                                   name.name_space() == "System.Threading" ||
                                   name.type().starts_with("Interop") || name.type() == "dynamicClass";
    if (!may_be_part_of_it) break;
  }
  return false;
}

bool finalizes(CallSites& sites, SiteId site) {
  const std::vector<FunctionId>& methods = sites.methods(site);
  return std::any_of(methods.begin(), methods.end(), [&code = sites.code()](FunctionId function) {
    const FrameName& name = code.function(function).name;
    return name.method() == "Finalize" && name.parameters() == "()";
  });
}

}  // namespace pvanalyze

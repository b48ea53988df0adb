#include "pvanalyze/analysis/locks/thread_stays.h"

#include <algorithm>

namespace pvanalyze {
namespace {

constexpr double longest_gap_between_samples_ms = 1000;
constexpr uint16_t first_version_with_lock_frames = 10;

bool enters_lock(const FrameName& name) {
  const std::string_view type = name.type();
  const bool is_lock = type == "System.Threading.Monitor" || type == "System.Threading.Lock" ||
                       type == "System.Threading.ReaderWriterLockSlim";
  return is_lock && name.method().find("Enter") != std::string_view::npos;
}

}  // namespace

ThreadStays last_stays(CpuSamples& samples, const CallSites& sites) {
  ThreadStays all;
  ThreadStay* stay = nullptr;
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
    stay->is_waiting = !stretch.samples.is_running();
  });

  HashMap<ProcessId, double> ends_ms;
  for (const auto& [thread, last] : all)
    ends_ms[thread.process] = std::max(ends_ms[thread.process], last.until_ms);
  ThreadStays lasting;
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

bool may_wait_for_lock(CallSites& sites, const Origin& origin) {
  const CodeMap& code = sites.code();
  if (code.runtimes().major_version(origin.thread.process) >= first_version_with_lock_frames) return false;
  const std::vector<FunctionId>& methods = sites.methods(origin.site);
  const auto innermost = std::find_if(methods.begin(), methods.end(), [&code](FunctionId function) {
    return code.function(function).name.kind() == FrameName::Kind::method;
  });
  if (innermost == methods.end()) return false;
  const Function& function = code.function(*innermost);
  return code.is_application(*innermost) && !code.is_package(function.module) &&
         std::any_of(innermost, methods.end(), [&code](FunctionId caller) {
           return code.function(caller).name.qualified_method() ==
                  "System.Threading.ThreadPoolWorkQueue.Dispatch";
         });
}

bool finalizes(CallSites& sites, SiteId site) {
  const std::vector<FunctionId>& methods = sites.methods(site);
  return std::any_of(methods.begin(), methods.end(), [&code = sites.code()](FunctionId function) {
    const FrameName& name = code.function(function).name;
    return name.method() == "Finalize" && name.parameters() == "()";
  });
}

}  // namespace pvanalyze

// A process that has reached a limit of memory or of CPU.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/exceptions/exceptions_subject.h"
#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/growth.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/gc/gc_subject.h"
#include "pvanalyze/schema/clr/memory_events.h"

namespace pvanalyze {
namespace {

constexpr double full_heap_percent = 90;  // of its limit, after a full GC
constexpr double full_container_percent = 95;
constexpr Threshold throttling_threshold{5, 20};  // periods, and percent of those in which it ran
constexpr Threshold crowding_threshold{
    20, 200};  // CPU time in percent of one core, and waiting in percent of that
constexpr double most_percent_of_all_cores = 70;  // above it, the program's own threads are the crowd

struct LimitsPart final : SurveyPart {
  explicit LimitsPart(Survey& survey) : usage(survey.join<ResourcesPart>().usage) {
    survey.events().on<clr::GcSettingsListed>(
        [this](const Event& event, const clr::GcSettingsListed& settings) {
          if (settings.heap_limit > 0) heap_limits[event.process] = static_cast<double>(settings.heap_limit);
        },
        {Delivery::each, Scope::whole_trace});
  }

  const ResourceUsage& usage;
  OrderedMap<ProcessId, double> heap_limits;
};

// Each of the next two is a sentence, or empty where memory is not near that limit.
std::string full_heap_sentence(const Survey& survey, bool has_thrown) {
  for (const GcSummary& summary : survey.part<GcPart>().summaries) {
    const double* const limit = survey.part<LimitsPart>().heap_limits.find(summary.log->process);
    if (limit == nullptr) continue;
    double kept = 0;
    for (const Gc* const gc : summary.of_generation(2)) {
      if (gc->type != clr::GcType::background) kept = std::max(kept, gc->size_after().value_or(0));
    }
    if (percent_of(kept, *limit) >= full_heap_percent)
      return fmt::format(" A full GC left {} on a heap that is limited to {}.", decimal_size(kept),
                         decimal_size(*limit));
    if (has_thrown && summary.max_heap_size)
      return fmt::format(" The heap reached {}, and is limited to {}.", decimal_size(*summary.max_heap_size),
                         decimal_size(*limit));
  }
  return "";
}

std::string full_container_sentence(const Survey& survey) {
  for (const auto& [id, process] : survey.part<LimitsPart>().usage.processes()) {
    const double used = process.container_bytes.peak().value_or(0);
    const auto limit = static_cast<double>(process.memory_limit_bytes.value_or(0));
    if (percent_of(used, limit) >= full_container_percent)
      return fmt::format(" The container used {} of its {}; beyond that the kernel kills a process.",
                         decimal_size(used), decimal_size(limit));
  }
  return "";
}

Findings find_out_of_memory(const Survey& survey) {
  const auto& part = survey.part<ExceptionsPart>();
  const auto thrown = std::find_if(part.types.begin(), part.types.end(), [](const ExceptionRow& row) {
    return row.type == "System.OutOfMemoryException";
  });
  const bool has_thrown = thrown != part.types.end();
  const std::string heap = full_heap_sentence(survey, has_thrown);
  const std::string limits = heap + full_container_sentence(survey);
  if (has_thrown) {
    return {
        {fmt::format("It threw {}.{}",
                     counted(std::max<uint64_t>(thrown->first_throws(), 1), "OutOfMemoryException"), limits),
         {"exceptions", "--type OutOfMemory --stacks --limit 1"},
         std::nullopt,
         place_of(survey, thrown->origins)}};
  }
  if (limits.empty()) return {};
  return {{limits.substr(1), heap.empty() ? NextStep{"counters", "--name memory --timeline"}
                                          : NextStep{"gcstats", "--timeline"}}};
}

std::optional<Finding> throttled_by_quota(const ProcessResources& process) {
  if (!process.throttling) return std::nullopt;
  const Throttling& throttling = *process.throttling;
  const auto stopped = static_cast<double>(throttling.throttled_periods);
  const double percent = percent_of(stopped, static_cast<double>(throttling.periods));
  if (!throttling_threshold.is_reached(stopped, percent)) return std::nullopt;
  return Finding{fmt::format("The container used up its quota of {:g} cores in {:.0f}% of the periods in "
                             "which it ran, and was stopped for {} in all.",
                             throttling.quota_cores, percent, time_in_evidence(throttling.throttled_ms)),
                 {"cpustacks", "--top 10"},
                 throttling.throttled_ms};
}

// Such waits lengthen every other time in the trace, so they are given no cost of their own.
std::optional<Finding> crowded_out(const ProcessResources& process, const Survey& survey) {
  ThreadTimes all;
  for (const auto& [thread, times] : process.thread_times)
    all = {all.cpu_ms + times.cpu_ms, all.ready_ms + times.ready_ms};
  const double percent_of_a_core = survey.percent_of_time(all.cpu_ms);
  if (!crowding_threshold.is_reached(percent_of_a_core, percent_of(all.ready_ms, all.cpu_ms)) ||
      percent_of_a_core >= most_percent_of_all_cores * survey.header().cpu_count)
    return std::nullopt;
  return Finding{.evidence = fmt::format(
                     "Its threads ran for {}, and waited {} for a core. That lengthens all other times here.",
                     time_in_evidence(all.cpu_ms), time_in_evidence(all.ready_ms)),
                 .next = {"timeline", "--lanes cpu --format text"},
                 .cure = "Give it more cores, or move the machine's other work away."};
}

Findings find_throttling(const Survey& survey) {
  for (const auto& [id, process] : survey.part<LimitsPart>().usage.processes()) {
    if (const std::optional<Finding> finding = throttled_by_quota(process)) return {*finding};
    if (const std::optional<Finding> finding = crowded_out(process, survey)) return {*finding};
  }
  return {};
}

}  // namespace

std::vector<Rule> limit_rules() {
  return {{.code = "outOfMemory",
           .title = "Memory is running out",
           .cure = "Keep less in memory, or raise the limit. The line that throws may only be the last to "
                   "ask; a heap snapshot shows what holds the rest.",
           .find = find_out_of_memory,
           .urgency = Urgency::fails,
           .join = join_survey<LimitsPart>},
          {.code = "cpuThrottled",
           .title = "Threads wait for the CPU",
           .cure = "Raise the container's CPU limit, or spend less CPU.",
           .find = find_throttling,
           .join = join_survey<LimitsPart>}};
}

}  // namespace pvanalyze

// What keeps growing beside the heap.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/growth.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/jit/jit_subject.h"
#include "pvanalyze/analysis/memory/allocations_subject.h"
#include "pvanalyze/analysis/thread_pool/thread_pool_subject.h"
#include "pvanalyze/schema/clr/memory_events.h"

namespace pvanalyze {
namespace {

constexpr double least_native_bytes = 50e6;
constexpr double least_assemblies = 30;
constexpr double least_threads = 20;
constexpr Threshold timer_threshold{100, 20};  // timers, and percent of those at the start

// What the runtime itself may keep for a method that it compiles, with the types and files that come with it.
constexpr double native_bytes_for_a_method = 20e3;

struct LeaksPart final : SurveyPart {
  explicit LeaksPart(Survey& survey)
      : sites(survey.sites()), usage(survey.join<ResourcesPart>().usage), assemblies(survey.events()) {
    Dispatcher& events = survey.events();
    events.on<clr::AssemblyLoaded>(
        [this](const Event& event, const clr::AssemblyLoaded& /*loaded*/) { assemblies.add(sites, event); },
        {Delivery::with_stack});
    events.on<clr::AssemblyUnloaded>([this](const Event& event, const clr::AssemblyUnloaded& /*unloaded*/) {
      assemblies.take_one_back(event);
    });
    events.on<clr::ThreadStarting>(
        [this](const Event& event, const clr::ThreadStarting& /*starting*/) {
          thread_starts.add(sites, event);
        },
        {Delivery::with_stack});
  }

  // Of the process that the summary is about.
  std::optional<Growth> growth_of(Level ProcessResources::*level, const Survey& survey) const {
    const ProcessResources* const process =
        survey.processes().empty() ? nullptr : usage.processes().find(survey.processes().front().id);
    return process == nullptr ? std::nullopt : steady_growth(process->*level);
  }

  CallSites& sites;
  const ResourceUsage& usage;
  Repeats assemblies;
  StackCounts thread_starts;
};

std::string count_rose(std::string_view things, const Growth& growth) {
  return fmt::format("The number of {} rose steadily from {:.0f} to {:.0f} in {}.", things, growth.from,
                     growth.to, time_in_evidence(growth.duration_ms));
}

NextStep look_at_counter(std::string_view name) {
  return {"counters", fmt::format("--name {} --timeline", name)};
}

// The most by which the managed heap can have grown. Nothing if the trace cannot tell.
std::optional<double> heap_growth_bound(const Survey& survey) {
  const auto& part = survey.part<AllocationsPart>();
  const std::vector<const Gc*>& gcs = part.gc.gcs;
  const double from_ms = survey.window().from_ms;
  const bool gcs_span_the_time = !gcs.empty() && gcs.front()->start_ms < from_ms + survey.window_ms() / 4 &&
                                 gcs.back()->start_ms > from_ms + survey.window_ms() * 3 / 4 &&
                                 gcs.front()->size_before;
  if (!gcs_span_the_time)
    return !part.allocated && survey.none_happened(allocations_subject()) ? 0 : part.allocated;
  double largest = 0;
  for (const Gc* const gc : gcs) largest = std::max(largest, gc->size_before.value_or(0));
  // The GC commits more than it uses, and the heap may have been empty before its first GC.
  return 2 * (largest - *gcs.front()->size_before) + *gcs.front()->size_before -
         gcs.front()->size_after().value_or(0);
}

Findings find_native_growth(const Survey& survey) {
  const auto& part = survey.part<LeaksPart>();
  const std::optional<Growth> growth = part.growth_of(&ProcessResources::resident_bytes, survey);
  const std::optional<double> heap_bytes = heap_growth_bound(survey);
  // Where events were lost, the recording's own buffer had grown to its limit.
  if (!growth || !heap_bytes || survey.pass().damage.lost_events > 0) return {};
  const double runtime_bytes =
      native_bytes_for_a_method * static_cast<double>(survey.part<JitPart>().totals.count);
  if (growth->amount() - *heap_bytes - runtime_bytes < least_native_bytes) return {};
  return {
      {fmt::format(
           "The working set rose steadily from {} to {} in {}. The managed heap explains {} of that at most.",
           decimal_size(growth->from), decimal_size(growth->to), time_in_evidence(growth->duration_ms),
           decimal_size(*heap_bytes)),
       look_at_counter(survey.census().has_seen(is_any_of<collector::ProcessUsage>) ? "resident"
                                                                                    : "working")}};
}

Findings find_assembly_leak(const Survey& survey) {
  const auto& part = survey.part<LeaksPart>();
  if (const std::optional<Growth> loads = part.assemblies.growth(survey);
      loads && loads->amount() >= least_assemblies) {
    const std::optional<FrameName> place = place_of(survey, part.assemblies.weights());
    return {{fmt::format("{} loaded {:.0f} more assemblies in {}, at a steady rate, and they stay loaded.",
                         place ? frame_in_evidence(*place) : "The same code", loads->to,
                         time_in_evidence(loads->duration_ms)),
             {"events", "--type Loader/AssemblyLoad --stacks --limit 10"},
             std::nullopt,
             place}};
  }
  // A counter cannot tell a leak from the libraries that a program loads as it starts.
  constexpr double least_counted_assemblies = 200;
  const std::optional<Growth> counted = part.growth_of(&ProcessResources::assemblies, survey);
  if (!counted || counted->amount() < least_counted_assemblies) return {};
  return {{count_rose("assemblies", *counted), look_at_counter("assembly")}};
}

Findings find_thread_leak(const Survey& survey) {
  const auto& part = survey.part<LeaksPart>();
  const std::optional<Growth> growth = part.growth_of(&ProcessResources::threads, survey);
  const std::vector<PoolReport>& pools = survey.part<ThreadPoolPart>().pools;
  const double workers = pools.empty() ? 0 : pools.front().max_threads.value_or(0);
  if (!growth || growth->amount() - workers < least_threads) return {};
  const std::vector<OriginWeight> starts = part.thread_starts.weights();
  return {{count_rose("threads", *growth) + " They are not the thread pool's.",
           starts.empty() ? look_at_counter("thread")
                          : NextStep{"events", "--type Thread/Creating --stacks --limit 10"},
           std::nullopt, place_of(survey, starts)}};
}

// Where the samples of allocations have caught one being made.
std::optional<FrameName> timer_maker(const Survey& survey) {
  const auto& part = survey.part<AllocationsPart>();
  std::vector<AllocationRow> rows = part.types;
  std::erase_if(rows,
                [](const AllocationRow& row) { return !row.name.starts_with("System.Threading.Timer"); });
  return place_of(survey, origins_of(rows));
}

Findings find_timer_leak(const Survey& survey) {
  const std::optional<Growth> growth = survey.part<LeaksPart>().growth_of(&ProcessResources::timers, survey);
  if (!growth || !timer_threshold.is_reached(growth->amount(),
                                             percent_of(growth->amount(), std::max(growth->from, 1.0))))
    return {};
  return {
      {count_rose("running timers", *growth), look_at_counter("timer"), std::nullopt, timer_maker(survey)}};
}

}  // namespace

std::vector<Rule> leak_rules() {
  return {{.code = "assemblyLeak",
           .title = "Assemblies pile up",
           .cure = "Make it once and keep it. An XmlSerializer with any option, a script and a proxy type "
                   "each make an assembly.",
           .find = find_assembly_leak,
           .urgency = Urgency::grows,
           .join = join_survey<LeaksPart>},
          {.code = "threadLeak",
           .title = "Threads pile up",
           .cure = "End each thread when its work is done, or dispose the client that owns it, or share one "
                   "such client.",
           .find = find_thread_leak,
           .urgency = Urgency::grows,
           .join = join_survey<LeaksPart>},
          {.code = "timerLeak",
           .title = "Timers pile up",
           .cure = "Dispose each Timer, and each CancellationTokenSource with a timeout. Cancel a Task.Delay "
                   "that lost its race.",
           .find = find_timer_leak,
           .urgency = Urgency::grows,
           .join = join_survey<LeaksPart>},
          {.code = "nativeMemoryGrowth",
           .title = "Memory grows outside the heap",
           .cure = "Dispose what holds native memory, such as images, certificates and compression streams, "
                   "and free what you allocate by hand.",
           .find = find_native_growth,
           .urgency = Urgency::grows,
           .symptom_of = {"assemblyLeak", "threadLeak"},
           .join = join_survey<LeaksPart>}};
}

}  // namespace pvanalyze

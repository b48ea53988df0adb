// What the GCs cost. Those that a measuring tool asked for never count.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/gc/gc_details.h"
#include "pvanalyze/analysis/gc/gc_subject.h"
#include "pvanalyze/analysis/stacks/stack_counts.h"
#include "pvanalyze/schema/clr/memory_events.h"

namespace pvanalyze {
namespace {

constexpr Threshold paused_share_threshold{50, 10};  // ms, and percent of the time
constexpr double long_pause_ms = 100;
constexpr Threshold fragmentation_threshold{20e6, 40};  // bytes, and percent of the heap
constexpr uint32_t least_pinned_objects = 200;

Findings find_paused_share(const Survey& survey) {
  const auto& part = survey.part<GcPart>();
  for (const GcSummary& summary : part.summaries) {
    const PauseStatistics pauses =
        part.pauses_where([&summary](const Gc& gc) { return gc.process == summary.log->process; });
    const double percent = percent_of(pauses.total_ms, summary.window_ms);
    if (!paused_share_threshold.is_reached(pauses.total_ms, percent)) continue;
    return {{fmt::format("{}{} paused it for {:.1f} ms, {:.1f}% of the time.", counted(pauses.count, "GC"),
                         part.in_process(summary), pauses.total_ms, percent),
             {"gcstats", "--details"},
             pauses.total_ms}};
  }
  return {};
}

Findings find_long_pauses(const Survey& survey) {
  const PauseStatistics longest =
      survey.part<GcPart>().pauses_where([](const Gc& gc) { return gc.pause_ms() >= long_pause_ms; });
  if (longest.count == 0) return {};
  return {{fmt::format("{} of {} ms or more; the longest took {:.1f} ms.", counted(longest.count, "pause"),
                       long_pause_ms, longest.max_ms),
           {"gcstats", "--longest 5"},
           longest.total_ms}};
}

// The stacks that asked for a GC.
struct GcAskersPart final : SurveyPart {
  explicit GcAskersPart(Survey& survey) : sites(survey.sites()) {
    survey.events().on<clr::GcTriggered>(
        [this](const Event& event, const clr::GcTriggered& trigger) {
          if (is_induced(trigger.reason)) askers.add(sites, event);
        },
        {Delivery::with_stack});
  }

  CallSites& sites;
  StackCounts askers;
};

Findings find_induced_gcs(const Survey& survey) {
  const PauseStatistics induced = survey.part<GcPart>().induced_pauses();
  if (induced.count == 0) return {};
  const auto& part = survey.part<GcAskersPart>();
  const bool has_events = survey.header().traits.finished_kind.empty();
  return {{fmt::format("The program asked for {}, which paused it for {:.1f} ms.",
                       counted(induced.count, "GC"), induced.total_ms),
           has_events ? NextStep{"events", "--type GCTriggered --payload Induced --stacks"}
                      : NextStep{"gcstats", "--timeline"},
           induced.total_ms, place_of(survey, part.askers.weights())}};
}

struct PinsPart final : SurveyPart {
  explicit PinsPart(Survey& survey) {
    survey.events().on<clr::PinnedObjectsCounted>(
        [this](const Event& event, const clr::PinnedObjectsCounted& pinned) {
          if (pinned.count > 0) latest[event.process] = pinned.count;
        });
  }

  OrderedMap<ProcessId, uint32_t> latest;
};

// The free space between the objects that can be moved, and its share, as the least of the last few GCs:
// after one GC alone it can be large by chance.
std::pair<double, double> lasting_free_space(const GcSummary& summary) {
  constexpr size_t last_few = 3;
  std::vector<std::pair<double, double>> spaces;
  for (auto gc = summary.gcs.rbegin(); gc != summary.gcs.rend() && spaces.size() < last_few; ++gc) {
    if (!(*gc)->has_generations()) continue;
    GenerationHistory small;
    for (size_t generation = 0; generation <= 2; ++generation)
      small += (*gc)->history->generations.at(generation);
    const double free_bytes = small.size_after - small.objects_after;
    spaces.emplace_back(free_bytes, percent_of(free_bytes, small.size_after));
  }
  return spaces.size() < last_few ? std::pair(0.0, 0.0) : *std::min_element(spaces.begin(), spaces.end());
}

Findings find_pinning(const Survey& survey) {
  for (const GcSummary& summary : survey.part<GcPart>().summaries) {
    const uint32_t* const pinned = survey.part<PinsPart>().latest.find(summary.log->process);
    const auto [free_bytes, percent] = lasting_free_space(summary);
    if (pinned == nullptr || *pinned < least_pinned_objects ||
        !fragmentation_threshold.is_reached(free_bytes, percent))
      continue;
    return {{fmt::format(
                 "{} of the heap, {:.0f}%, is free space that the GC cannot close up, with {} in its way.",
                 decimal_size(free_bytes), percent, counted(*pinned, "pinned object")),
             {"gcstats", "--details"},
             summary.pauses.total_ms}};
  }
  return {};
}

}  // namespace

std::vector<Rule> gc_rules() {
  return {
      {.code = "gcPausedShare",
       .title = "Much time paused for GC",
       .cure =
           "Allocate less, above all objects that outlive a GC. Server GC trades memory for fewer pauses.",
       .find = find_paused_share,
       .symptom_of = {"allocationSite", "largeObjectChurn", "gcInduced", "pinning"}},
      {.code = "gcLongPauses",
       .title = "Long GC pauses",
       .cure = "A pause grows with what survives it, so keep fewer objects alive. Leave background GC on.",
       .find = find_long_pauses,
       .symptom_of = {"largeObjectChurn", "gcInduced", "pinning"}},
      {.code = "gcInduced",
       .title = "Induced GCs",
       .cure = "Remove the call of GC.Collect.",
       .find = find_induced_gcs,
       .join = join_survey<GcAskersPart>},
      {.code = "pinning",
       .title = "Pinned objects break up the heap",
       .cure = "Free each pinned GCHandle soon. Take buffers that stay pinned from GC.AllocateArray(pinned: "
               "true).",
       .find = find_pinning,
       .join = join_survey<PinsPart>}};
}

}  // namespace pvanalyze

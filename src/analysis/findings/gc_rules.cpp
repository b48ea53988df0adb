// What the GCs cost. Those that a measuring tool asked for never count.
#include <fmt/format.h>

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
  return {{fmt::format("The program asked for {}, which paused it for {:.1f} ms.",
                       counted(induced.count, "GC"), induced.total_ms),
           {"events", "--type GCTriggered --payload Induced --stacks"},
           induced.total_ms,
           place_of(part.sites, part.askers.weights())}};
}

}  // namespace

std::vector<Rule> gc_rules() {
  return {
      {.code = "gcPausedShare",
       .title = "Much time paused for GC",
       .cure =
           "Allocate less, above all objects that outlive a GC. Server GC trades memory for fewer pauses.",
       .find = find_paused_share,
       .symptom_of = {"allocationSite", "largeObjectChurn", "gcInduced"}},
      {.code = "gcLongPauses",
       .title = "Long GC pauses",
       .cure = "A pause grows with what survives it, so keep fewer objects alive. Leave background GC on.",
       .find = find_long_pauses,
       .symptom_of = {"largeObjectChurn", "gcInduced"}},
      {.code = "gcInduced",
       .title = "Induced GCs",
       .cure = "Remove the call of GC.Collect.",
       .find = find_induced_gcs,
       .join = join_survey<GcAskersPart>}};
}

}  // namespace pvanalyze

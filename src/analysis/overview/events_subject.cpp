#include "pvanalyze/analysis/overview/events_subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

// The providers that ship with .NET, with Windows or with a recorder.
bool is_platform_provider(std::string_view name) {
  constexpr auto prefixes =
      std::to_array<std::string_view>({"Microsoft", "System.", "Universal.", "Windows ", "MSNT_", "Private.",
                                       "PerfView", "KernelTrace", "Pvanalyze-"});
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [name](std::string_view prefix) { return name.starts_with(prefix); });
}

void add_own_events(const Survey& survey, std::vector<Fact>& figures) {
  std::vector<EventCount> providers = survey.census().names().by_provider();
  std::erase_if(providers, [](const EventCount& row) { return is_platform_provider(row.provider); });
  if (providers.empty()) return;
  uint64_t total = 0;
  for (const EventCount& row : providers) total += row.count;
  std::string sources = fmt::format("from {}", last_units(providers.front().provider, evidence_name_room));
  if (providers.size() > 1) sources += " and " + counted(providers.size() - 1, "other provider");
  figures.push_back({"Own Events", grouped(total), sources});
}

struct EventsPart final : SurveyPart {
  explicit EventsPart(Survey& /*survey*/) {}

  void add_to_digest(const Survey& survey, Digest& digest) const override {
    add_own_events(survey, digest.figures);
  }
};

class EventsLane final : public LaneAnalyzer {
 public:
  explicit EventsLane(LaneInputs& inputs) : census_(inputs.events) {
    census_.count_over_time(inputs.events, inputs.header.clock, inputs.buckets);
  }

  std::vector<LaneBucket> finish(const PassReport& /*report*/) override {
    std::vector<LaneBucket> buckets;
    for (const uint64_t count : census_.by_bucket())
      buckets.push_back({.height = static_cast<double>(count), .members = {{"count", count}}});
    return buckets;
  }

 private:
  EventCensus census_;
};

}  // namespace

Subject events_subject() {
  return {.topic = &topics::everything,
          .commands = {"events", "timeline", "snapshot", "summary"},
          .profiles = {"default"},
          .join = join_survey<EventsPart>,
          .metrics = {{"duration", "length of the trace, or of the window", Unit::milliseconds, false,
                       [](const Survey& s) { return std::optional(s.window_ms()); }}},
          .lane = Lane{.name = "events", .make = make_lane<EventsLane>, .title = "Events"}};
}

}  // namespace pvanalyze

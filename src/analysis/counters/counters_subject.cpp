#include "pvanalyze/analysis/counters/counters_subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pvanalyze/analysis/counters/counters.h"

namespace pvanalyze {
namespace {

constexpr size_t most_counter_charts = 8;

Chart counter_chart(const CounterSeries& series, const Survey& survey) {
  const double from_ms = survey.window().from_ms;
  Chart chart{series.tags.empty() ? series.name : fmt::format("{} ({})", series.name, series.tags),
              Chart::Kind::steps,
              series.unit,
              from_ms,
              from_ms + survey.window_ms(),
              {},
              {{series.name}}};
  for (const CounterPoint& point : series.points) {
    if (!point.value) continue;
    chart.times_ms.push_back(point.time_ms);
    chart.series.front().values.push_back(point.value);
  }
  return chart;
}

struct CountersPart final : SurveyPart {
  explicit CountersPart(Survey& survey) : counters(survey.events()) {}

  void finish(const Survey& /*survey*/) override {
    series = counters.finish();
    // Every recording has these, whether or not it has counters.
    std::erase_if(series, [](const CounterSeries& one) { return one.source == system_counters_source; });
  }

  void add_to_digest(const Survey& /*survey*/, Digest& digest) const override {
    if (series.empty()) return;
    const auto own = std::count_if(series.begin(), series.end(),
                                   [](const CounterSeries& one) { return !one.is_built_in(); });
    digest.figures.push_back(
        {"Counters", grouped(series.size()) + " series", fmt::format("{} of the application's own", own)});
  }

  // The runtime's own counters say again what the other sections do.
  void add_to_page(const Survey& survey, std::vector<PageSection>& sections) const override {
    PageSection section{"The application's counters"};
    for (const CounterSeries& one : series) {
      if (one.is_built_in() || section.charts.size() == most_counter_charts) continue;
      Chart chart = counter_chart(one, survey);
      if (chart.times_ms.size() > 1) section.charts.push_back(std::move(chart));
    }
    if (!section.charts.empty()) sections.push_back(std::move(section));
  }

  Counters counters;
  std::vector<CounterSeries> series;
};

class CountersOnTimeAxis final : public TimeAxisAnalyzer {
 public:
  explicit CountersOnTimeAxis(Dispatcher& events) : counters_(events) {}

  void draw(TimeAxis& axis, double /*duration_ms*/) override {
    for (const CounterSeries& series : counters_.finish()) {
      const std::string name = fmt::format("{}/{}{}", series.source, series.name,
                                           series.tags.empty() ? "" : " [" + series.tags + "]");
      const std::string unit = series.unit.empty() ? "value" : series.unit;
      for (const CounterPoint& point : series.points) {
        if (point.value && std::isfinite(*point.value))
          axis.add_point(series.process, name, point.time_ms, {unit, *point.value, std::nullopt});
      }
    }
  }

 private:
  Counters counters_;
};

}  // namespace

// "*" stands for all meters since .NET 10, and older runtimes ignore it. Their names are on lines of
// their own, because dotnet-trace cuts at every comma. There is no ClientId, since a fixed one would let one
// recording stop another's meters; `collect` makes one up.
constinit const Topic topics::counters{
    "counters",
    "counter value",
    "System.Runtime:0x2:4:EventCounterIntervalSec=1,Microsoft.AspNetCore.Hosting:0:4:EventCounterIntervalSec="
    "1,"
    "System.Diagnostics.Metrics:0x2:4:SessionId=SHARED;"
    R"(Metrics="*\nSystem.Runtime\nMicrosoft.AspNetCore.Hosting\nMicrosoft.AspNetCore.Server.Kestrel\n)"
    R"(System.Net.Http";RefreshInterval=1;MaxTimeSeries=1000;MaxHistograms=100)",
    "Record for longer than one interval. For an EventSource of your own, add "
    "NAME:0:4:EventCounterIntervalSec=1.",
    is_any_of<libraries::CounterValue>,
    "PerfView collect /Providers=*System.Runtime:EventCounterIntervalSec=1",
    "",
    RuntimeFeature::counters};

Subject counters_subject() {
  return {.topic = &topics::counters,
          .commands = {"counters"},
          .profiles = {"counters"},
          .join = join_survey<CountersPart>,
          .time_axis = make_time_axis<CountersOnTimeAxis>};
}

}  // namespace pvanalyze

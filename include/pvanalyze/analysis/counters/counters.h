// EventCounters, the instruments of System.Diagnostics.Metrics, and what `collect` read from the operating
// system, as one list of series.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/counters/stopped_meters.h"
#include "pvanalyze/analysis/counters/system_counters.h"
#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/libraries/counter_events.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

using libraries::CounterKind;

std::string_view name_of(CounterKind kind);

// The runtime declares two of its instruments as counters, though they are levels.
bool is_level_in_disguise(std::string_view name);

// One interval, at its end.
struct CounterPoint {
  double time_ms = 0;
  // What a chart shows: a counter's change, a level, or the mean of the measurements.
  std::optional<double> value;
  std::optional<double> count;
  std::optional<double> p50;
  std::optional<double> p95;
  std::optional<double> p99;
};

// A figure that its kind does not have is nothing.
struct CounterSeries {
  ProcessId process{};
  std::string source;  // the meter, or the EventSource
  std::string name;
  std::string tags;  // of its meter, of its instrument and of the measurements
  std::string description;
  std::string unit;
  CounterKind kind{};

  std::optional<double> total;  // the sum of the changes
  std::optional<double> last;
  std::optional<double> count;
  std::optional<double> sum;
  std::optional<double> mean;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<CounterPoint> worst;  // the interval with the highest p99; quantiles cannot be merged
  std::vector<CounterPoint> points;

  bool is_built_in() const {
    return source == system_counters_source || source.starts_with("System.") ||
           source.starts_with("Microsoft");
  }
};

// The values in `width` equal parts of the time from `from_ms` to `to_ms`: the mean of each part's points.
std::vector<std::optional<double>> resample(const CounterSeries& series, double from_ms, double to_ms,
                                            uint32_t width);

// An interval belongs to the window in which it ends.
class Counters : Analyzer {
 public:
  // Only the series with `wanted` in their source or name, ignoring case.
  explicit Counters(Dispatcher& events, std::string wanted = {});

  // Call it once, after the pass. The application's own come first, then by source, name and tags.
  std::vector<CounterSeries> finish();

 private:
  struct Instrument {
    bool is_observable = false;
    std::string description;
    std::string tags;
  };

  // The values of one name and tags that came in the latest interval.
  struct Namesakes {
    std::optional<double> interval;
    double time_ms = 0;
    uint32_t count = 0;
  };

  void announce(const Event& event, const libraries::InstrumentAnnounced& instrument);
  void add(const Event& event, const libraries::CounterValue& value);
  uint32_t place_among_namesakes(const std::string& key, const Event& event,
                                 const libraries::CounterValue& value);

  const Remarks& remarks_;
  std::string wanted_;
  SystemCounters system_counters_;
  StoppedMeters stopped_meters_;
  HashMap<ProcessId, double> meters_read_ms_;
  HashMap<std::string, Instrument> instruments_;
  HashMap<std::string, Namesakes> namesakes_;
  OrderedMap<std::string, CounterSeries> series_;
};

}  // namespace pvanalyze

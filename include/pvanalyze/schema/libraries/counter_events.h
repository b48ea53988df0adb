// The two ways in which .NET publishes counters, EventCounters and System.Diagnostics.Metrics, as one view.
// Both write a value only when an interval ends.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "pvanalyze/schema/libraries/library_view.h"

namespace pvanalyze::libraries {

// The name of the runtime's own EventSource of counters, and of its meter.
inline constexpr std::string_view runtime_counters = "System.Runtime";

enum class CounterKind : uint8_t {
  counter,          // counts what happens
  up_down_counter,  // the same, but it can fall
  gauge,            // a level that is read once in each interval
  histogram,        // measurements, of which the count, the sum and some quantiles are told
  mean,             // an EventCounter: measurements or readings, of which the mean and the bounds are told
};

// One series in one interval. It has the numbers that its kind and its runtime tell.
struct CounterValue {
  std::string meter;  // empty for an EventCounter, whose source is its provider
  std::string name;
  std::string display_name;
  std::string tags;  // "key=value" joined by commas, with no escaping
  std::string unit;
  CounterKind kind{};
  std::optional<double> instrument_id;  // since .NET 9; it tells apart instruments of one name
  std::optional<double> interval_s;     // as an EventCounter's source measured it, once for all its counters

  std::optional<double> change;  // in this interval, not per second
  // A gauge's reading. For the two counters it is the true level only if the instrument is observable, and
  // otherwise counts from when listening began.
  std::optional<double> level;
  std::optional<double> count;
  std::optional<double> sum;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> p50;
  std::optional<double> p95;
  std::optional<double> p99;

  static bool matches(const EventType& type);
  static std::optional<std::function<bool(Bytes, CounterValue&)>> reader_for(const EventType& type);
};

struct InstrumentAnnounced : LibraryView<InstrumentAnnounced> {
  static constexpr std::string_view provider = metrics_provider;
  static constexpr std::string_view event_name = "BeginInstrumentReporting";

  Text meter;
  Text name;
  Text type;  // such as "ObservableCounter`1"
  Text description;
  std::optional<Text> tags;
  std::optional<Text> meter_tags;
  std::optional<uint32_t> id;

  void fields(auto& field) {
    field("meterName", meter);
    field("instrumentName", name);
    field("instrumentType", type);
    field("description", description);
    field("instrumentTags", tags);
    field("meterTags", meter_tags);
    field("instrumentId", id);
  }
};

struct InstrumentEnded : LibraryView<InstrumentEnded> {
  static constexpr std::string_view provider = metrics_provider;
  static constexpr std::string_view event_name = "EndInstrumentReporting";
};

// The values of one interval follow it.
struct MetersRead : LibraryView<MetersRead> {
  static constexpr std::string_view provider = metrics_provider;
  static constexpr std::string_view event_name = "Collection/Start";
};

// Written when the source is turned on with the keyword 0x2.
struct ProcessorCount : LibraryView<ProcessorCount> {
  static constexpr std::string_view provider = runtime_counters;
  static constexpr std::string_view event_name = "ProcessorCount";

  uint32_t count;

  void fields(auto& field) { field("processorCount", count); }
};

// Why series are missing, if events of this type say that some are.
std::optional<std::string_view> reason_for_missing_series(const EventType& type);

}  // namespace pvanalyze::libraries

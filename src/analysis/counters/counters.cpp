#include "pvanalyze/analysis/counters/counters.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

constexpr size_t most_counter_series = 20'000;

std::string instrument_key(ProcessId process, std::string_view source, std::string_view name, double id) {
  return fmt::format("{}\n{}\n{}\n{}", static_cast<int64_t>(process), source, name, id);
}

std::string joined_tags(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : ",") + second;
}

void add_to_sum(std::optional<double>& sum, std::optional<double> amount) {
  if (amount) sum = sum.value_or(0) + *amount;
}

void widen_bounds(CounterSeries& series, std::optional<double> low, std::optional<double> high) {
  if (low) series.min = std::min(series.min.value_or(*low), *low);
  if (high) series.max = std::max(series.max.value_or(*high), *high);
}

// Adds an interval to the series, and returns the value that a chart shows for it.
std::optional<double> add_interval(CounterSeries& series, const libraries::CounterValue& value,
                                   bool is_observable) {
  switch (series.kind) {
    case CounterKind::counter:
    case CounterKind::up_down_counter:
      add_to_sum(series.total, value.change);
      if (!is_observable || !value.level) return value.change;
      series.last = value.level;
      if (series.kind == CounterKind::counter) return value.change;
      widen_bounds(series, value.level, value.level);
      return value.level;
    case CounterKind::gauge:
      if (value.level) series.last = value.level;
      widen_bounds(series, value.level, value.level);
      return value.level;
    default:
      add_to_sum(series.count, value.count);
      add_to_sum(series.sum, value.sum);
      widen_bounds(series, value.min, value.max);
      if (value.level) series.last = value.level;
      if (value.sum && value.count > 0.0) return *value.sum / *value.count;
      return value.p50;
  }
}

}  // namespace

bool is_level_in_disguise(std::string_view name) {
  return name == "dotnet.thread_pool.thread.count" || name == "dotnet.thread_pool.queue.length";
}

std::string_view name_of(CounterKind kind) {
  constexpr auto names =
      std::to_array<std::string_view>({"counter", "upDownCounter", "gauge", "histogram", "mean"});
  return names.at(index_of(kind));
}

std::vector<std::optional<double>> resample(const CounterSeries& series, double from_ms, double to_ms,
                                            uint32_t width) {
  const Buckets buckets{from_ms, (to_ms - from_ms) / width, width};
  std::vector<std::optional<double>> means(width);
  std::vector<double> counts(width);
  for (const CounterPoint& point : series.points) {
    if (!point.value) continue;
    add_to_sum(means[buckets.of(point.time_ms)], point.value);
    ++counts[buckets.of(point.time_ms)];
  }
  for (size_t i = 0; i < width; ++i) {
    if (means[i]) *means[i] /= counts[i];
  }
  return means;
}

Counters::Counters(Dispatcher& events, std::string wanted)
    : remarks_(events.remarks()),
      wanted_(std::move(wanted)),
      system_counters_(
          events, [this](const Event& event, const libraries::CounterValue& value) { add(event, value); }),
      stopped_meters_(events) {
  events.on<libraries::InstrumentAnnounced>(
      [this](const Event& event, const libraries::InstrumentAnnounced& instrument) {
        announce(event, instrument);
      },
      whole_trace);
  events.on<libraries::MetersRead>(
      [this](const Event& event, const libraries::MetersRead& /*read*/) {
        meters_read_ms_[event.process] = event.time_ms;
      },
      whole_trace);
  events.on<libraries::CounterValue>(
      [this](const Event& event, const libraries::CounterValue& value) { add(event, value); });
  events.subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    const std::optional<std::string_view> reason = libraries::reason_for_missing_series(type);
    if (!reason) return std::nullopt;
    const auto warn = [this, reason](const Event& /*event*/) {
      remarks_.warn("missingSeries", fmt::format("some counter series are missing, because {}", *reason));
    };
    return Dispatcher::Subscription{warn, {Delivery::counted, Scope::whole_trace}};
  });
}

// Without an id no value can be tied to one of several namesakes, and so not to its tags either.
void Counters::announce(const Event& event, const libraries::InstrumentAnnounced& instrument) {
  if (instruments_.size() == most_counter_series) return;
  const auto text_of = [&instrument](const std::optional<clr::Text>& tags) {
    return instrument.id && tags ? tags->str() : "";
  };
  instruments_[instrument_key(event.process, instrument.meter.str(), instrument.name.str(),
                              instrument.id.value_or(0))] = {
      instrument.type.str().starts_with("Observable"), instrument.description.str(),
      joined_tags(text_of(instrument.meter_tags), text_of(instrument.tags))};
}

// Where values have no id, a second one in the same interval shows a second instrument of that name.
uint32_t Counters::place_among_namesakes(const std::string& key, const Event& event,
                                         const libraries::CounterValue& value) {
  if (value.instrument_id || value.meter == system_counters_source ||
      namesakes_.size() == most_counter_series)
    return 0;
  std::optional<double> interval = value.interval_s;
  if (const auto read = meters_read_ms_.find(event.process);
      !value.meter.empty() && read != meters_read_ms_.end())
    interval = read->second;
  Namesakes& seen = namesakes_[key];
  // Two of an EventCounter's intervals can be equally long.
  const bool is_soon = event.time_ms - seen.time_ms < 1000 * value.interval_s.value_or(forever_ms) / 2;
  seen = {interval, event.time_ms, interval && interval == seen.interval && is_soon ? seen.count + 1 : 0};
  if (seen.count > 0) {
    remarks_.note(
        fmt::format("several instruments are called {}, and only the order of their values tells them apart",
                    value.name));
  }
  return seen.count;
}

void Counters::add(const Event& event, const libraries::CounterValue& value) {
  const std::string& source = value.meter.empty() ? event.type->provider : value.meter;
  if (value.name.empty() ||
      !(contains_ignoring_case(value.name, wanted_) || contains_ignoring_case(source, wanted_) ||
        contains_ignoring_case(value.display_name, wanted_))) {
    return;
  }
  const std::string instrument_name =
      instrument_key(event.process, source, value.name, value.instrument_id.value_or(0));
  std::string key = fmt::format("{}\n{}\n{}", instrument_name, index_of(value.kind), value.tags);
  key += fmt::format("\n{}", place_among_namesakes(key, event, value));
  const auto found = instruments_.find(instrument_name);
  const Instrument* const instrument = found == instruments_.end() ? nullptr : &found->second;
  if (series_.find(key) == nullptr) {
    if (series_.size() == most_counter_series) {
      return remarks_.warn("missingSeries",
                           fmt::format("some counter series are missing, because only the first {} are kept",
                                       grouped(most_counter_series)));
    }
    series_[key] = {event.process,
                    source,
                    value.name,
                    joined_tags(instrument != nullptr ? instrument->tags : "", value.tags),
                    instrument != nullptr ? instrument->description : value.display_name,
                    value.unit,
                    is_level_in_disguise(value.name) ? CounterKind::gauge : value.kind};
  }
  CounterSeries& series = series_[key];
  const std::optional<double> shown =
      add_interval(series, value, instrument != nullptr && instrument->is_observable);
  const CounterPoint& point = series.points.emplace_back(
      CounterPoint{event.time_ms, shown, value.count, value.p50, value.p95, value.p99});
  if (point.p99 && (!series.worst || point.p99 > series.worst->p99)) series.worst = point;
}

std::vector<CounterSeries> Counters::finish() {
  stopped_meters_.warn_if_any();
  std::vector<CounterSeries> all;
  for (auto& [key, series] : series_) {
    if (series.sum && series.count > 0.0) series.mean = *series.sum / *series.count;
    if (series.kind == CounterKind::gauge) series.mean = resample(series, 0, 0, 1).front();
    all.push_back(std::move(series));
  }
  sort_by(all, [](const CounterSeries& series) {
    return std::tuple(series.process, series.is_built_in(), std::string_view(series.source),
                      std::string_view(series.name), std::string_view(series.tags));
  });
  return all;
}

}  // namespace pvanalyze

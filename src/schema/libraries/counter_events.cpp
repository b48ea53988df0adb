#include "pvanalyze/schema/libraries/counter_events.h"

#include <memory>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/libraries/named_values.h"

namespace pvanalyze::libraries {
namespace {

std::optional<CounterKind> meter_kind_of(const EventType& type) {
  if (type.provider != metrics_provider) return std::nullopt;
  if (type.name == "CounterRateValuePublished") return CounterKind::counter;
  if (type.name == "UpDownCounterRateValuePublished") return CounterKind::up_down_counter;
  if (type.name == "GaugeValuePublished") return CounterKind::gauge;
  if (type.name == "HistogramValuePublished") return CounterKind::histogram;
  return std::nullopt;
}

// "0.5=24;0.95=44;0.99=46"
void read_quantiles(std::string_view text, CounterValue& value) {
  for (const std::string_view pair : split(text, ';')) {
    const std::optional<double> number = parse_real(pair.substr(pair.find('=') + 1));
    if (pair.starts_with("0.5=")) value.p50 = number;
    if (pair.starts_with("0.95=")) value.p95 = number;
    if (pair.starts_with("0.99=")) value.p99 = number;
  }
}

void read_meter_value(ValueList fields, CounterKind kind, CounterValue& value) {
  value.meter = text_in(fields, "meterName");
  value.name = text_in(fields, "instrumentName");
  value.tags = text_in(fields, "tags");
  value.unit = text_in(fields, "unit");
  value.kind = kind;
  value.instrument_id = number_in(fields, "instrumentId");
  value.change = number_in(fields, "rate");
  value.level = number_in(fields, kind == CounterKind::gauge ? "lastValue" : "value");
  value.count = number_in(fields, "count");
  value.sum = number_in(fields, "sum");
  read_quantiles(text_in(fields, "quantiles"), value);
}

void read_event_counter(ValueList fields, CounterValue& value) {
  // The fields lie in the structure `Payload`, which may lie in an unnamed one.
  while (!fields.empty() && (*fields.begin()).kind == ValueKind::structure)
    fields = ValueList::inside(*fields.begin());
  value.name = text_in(fields, "Name");
  value.display_name = text_in(fields, "DisplayName");
  value.tags = text_in(fields, "Metadata");
  value.unit = text_in(fields, "DisplayUnits");
  value.kind = fields.find("Increment") != nullptr ? CounterKind::counter : CounterKind::mean;
  value.interval_s = number_in(fields, "IntervalSec");
  value.change = number_in(fields, "Increment");
  value.count = number_in(fields, "Count");
  const std::optional<double> mean = number_in(fields, "Mean");
  if (!mean || value.count.value_or(0) <= 0) return;
  value.level = mean;
  value.sum = *mean * *value.count;
  value.min = number_in(fields, "Min");
  value.max = number_in(fields, "Max");
}

}  // namespace

bool CounterValue::matches(const EventType& type) {
  return type.name == "EventCounters" || meter_kind_of(type).has_value();
}

std::optional<std::function<bool(Bytes, CounterValue&)>> CounterValue::reader_for(const EventType& type) {
  if (!matches(type)) return std::nullopt;
  return [layout = std::make_shared<const Layout>(type.fields), meter_kind = meter_kind_of(type),
          decoder = PayloadDecoder()](Bytes payload, CounterValue& value) mutable {
    if (!decoder.decode(*layout, payload)) return false;
    if (meter_kind) {
      read_meter_value(decoder.values(), *meter_kind, value);
    } else {
      read_event_counter(decoder.values(), value);
    }
    return true;
  };
}

std::optional<std::string_view> reason_for_missing_series(const EventType& type) {
  if (type.provider != metrics_provider) return std::nullopt;
  if (type.name == "TimeSeriesLimitReached") return "the recording's MaxTimeSeries was reached";
  if (type.name == "HistogramLimitReached") return "the recording's MaxHistograms was reached";
  if (type.name == "ObservableInstrumentCallbackError") return "an instrument's callback threw";
  if (type.name == "Error") return "the metrics library reported an error";
  if (type.name.starts_with("MultipleSessions"))
    return "another tool was reading the meters with other settings";
  return std::nullopt;
}

}  // namespace pvanalyze::libraries

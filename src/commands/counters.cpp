#include "pvanalyze/analysis/counters/counters.h"

#include <algorithm>
#include <cmath>

#include "pvanalyze/analysis/counters/counters_subject.h"
#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/report/sparkline.h"

namespace pvanalyze {
namespace {

// Counters range from fractions of a second to billions of bytes.
std::optional<std::string> counter_text(std::optional<double> value) {
  if (!value) return std::nullopt;
  const double size = std::abs(*value);
  const bool is_whole = size < 1e15 && (size >= 1000 || size == std::floor(size));
  if (!is_whole) return fmt::format("{:.4g}", *value);
  return (*value < 0 ? "-" : "") + grouped(static_cast<uint64_t>(round_to_integer(size)));
}

// All charts share one time axis, with a bar for each interval if they fit.
struct ChartAxis {
  double from_ms = forever_ms;
  double to_ms = 0;
  uint32_t width = 1;

  explicit ChartAxis(const std::vector<CounterSeries>& all) {
    constexpr size_t widest = 16;
    for (const CounterSeries& series : all) {
      from_ms = std::min(from_ms, series.points.front().time_ms);
      to_ms = std::max(to_ms, series.points.back().time_ms);
      width = std::max(width, static_cast<uint32_t>(std::min(widest, series.points.size())));
    }
    const double half_bar_ms = (to_ms - from_ms) / std::max(width - 1, 1U) / 2;
    from_ms -= half_bar_ms;
    to_ms += half_bar_ms;
  }
};

// Tags that would not fit beside the name stand under it.
bool has_long_tags(const CounterSeries& series) {
  constexpr size_t room = 44;
  return !series.tags.empty() && series.name.size() + series.tags.size() > room;
}

std::string series_title(const CounterSeries& series) {
  return series.name + (series.tags.empty() || has_long_tags(series) ? "" : " [" + series.tags + "]") +
         (series.unit.empty() ? "" : " (" + series.unit + ")");
}

// JSON has the number as it is, and text has it in a few digits, or a blank.
template <class Row, class Getter>
void add_number_column(Columns<Row>& columns, const std::string& key, const std::string& title,
                       Getter getter) {
  columns.add({key, "", cell::plain, getter});
  if (!title.empty())
    columns.add({"", title, cell::plain,
                 [getter](const Row& row) { return counter_text(std::invoke(getter, row)).value_or(""); }});
}

Columns<CounterPoint> interval_columns(bool with_count, bool with_quantiles) {
  Columns<CounterPoint> columns{{"timeMs", "Time ms", cell::ms, &CounterPoint::time_ms}};
  add_number_column(columns, "value", "Value", &CounterPoint::value);
  add_number_column(columns, "count", with_count ? "Count" : "", &CounterPoint::count);
  add_number_column(columns, "p50", with_quantiles ? "p50" : "", &CounterPoint::p50);
  add_number_column(columns, "p95", with_quantiles ? "p95" : "", &CounterPoint::p95);
  add_number_column(columns, "p99", with_quantiles ? "p99" : "", &CounterPoint::p99);
  return columns;
}

Columns<CounterSeries> series_columns() {
  Columns<CounterSeries> columns{
      {"source", "", cell::text, &CounterSeries::source},
      {"name", "", cell::text, &CounterSeries::name},
      {"tags", "", cell::text, &CounterSeries::tags},
      {"kind", "", cell::text, [](const CounterSeries& series) { return name_of(series.kind); }},
      {"unit", "", cell::text, &CounterSeries::unit},
      {"description", "", cell::text, &CounterSeries::description},
      {"processId", "", cell::plain, [](const CounterSeries& series) { return number_of(series.process); }}};
  add_number_column(columns, "total", "Total", &CounterSeries::total);
  add_number_column(columns, "last", "Last", &CounterSeries::last);
  add_number_column(columns, "count", "Count", &CounterSeries::count);
  add_number_column(columns, "sum", "", &CounterSeries::sum);
  add_number_column(columns, "mean", "Mean", &CounterSeries::mean);
  add_number_column(columns, "min", "", &CounterSeries::min);
  add_number_column(columns, "max", "Max", &CounterSeries::max);
  return columns;
}

ResultDocument counters_document(const std::vector<CounterSeries>& all, bool with_intervals) {
  const Columns<CounterPoint> intervals = interval_columns(true, true);
  Columns<CounterSeries> columns = series_columns();
  columns.add({"worstInterval", "", cell::plain, [&](const CounterSeries& series) {
                 return series.worst ? intervals.object(*series.worst) : Json();
               }});
  if (with_intervals)
    columns.add({"intervals", "", cell::plain,
                 [&](const CounterSeries& series) { return intervals.array(series.points); }});
  ResultDocument result;
  result.add_table("series", columns, all);
  result.describe_table("intervals", nested_keys({"processId", "source", "name", "tags"}, intervals.keys()));
  return result;
}

void print_counters(TextWriter text, const std::vector<CounterSeries>& all, bool with_intervals) {
  const ChartAxis axis(all);
  Columns<CounterSeries> columns = series_columns();
  columns.add({{"", "Chart", cell::text,
                [&axis](const CounterSeries& series) {
                  return sparkline(resample(series, axis.from_ms, axis.to_ms, axis.width));
                }},
               {"", "Series", cell::name, series_title}});
  const auto print_details = [&](const CounterSeries& series) {
    if (has_long_tags(series)) text.line("      tags: {}", series.tags);
    if (const std::optional<CounterPoint>& worst = series.worst) {
      text.line("      worst interval, until {:.0f} ms: p50 {}, p95 {}, p99 {}", worst->time_ms,
                counter_text(worst->p50).value_or("n/a"), counter_text(worst->p95).value_or("n/a"),
                counter_text(worst->p99).value_or("n/a"));
    }
    if (!with_intervals) return;
    interval_columns(series.count.has_value(), series.worst.has_value())
        .print(text, series.points, {.indent = 6});
    text.blank();
  };

  text.heading("Counters");
  const bool has_many_processes = all.front().process != all.back().process;
  for (auto first = all.begin(); first != all.end();) {
    const auto last = std::find_if(first, all.end(), [&first](const CounterSeries& series) {
      return series.process != first->process || series.source != first->source;
    });
    text.strong(has_many_processes ? fmt::format("{} (PID {})", first->source, id_text(first->process))
                                   : first->source);
    columns.print(text, {first, last}, {}, print_details);
    text.blank();
    first = last;
  }
  text.line("Total is the change during the trace. Each chart is scaled to its own peak.");
}

class CountersCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "counters",
            .summary = "EventCounters and meters, as one table of series",
            .description =
                "A value is written when its interval ends, so what happened after the last one is missing.",
            .examples = {"counters trace.nettrace", "counters trace.nettrace --name queue --timeline"},
            .topic = &topics::counters,
            .tables = {"series", "intervals"}};
  }

  void declare(Options& options) override {
    options.text("--name", "TEXT", name_, "Only the series with this in their name or source");
    options.flag("--timeline", timeline_, "List each interval");
  }

  Outcome run(Session& session) override {
    Dispatcher events(session.window());
    Counters counters(events, name_);
    session.trace().read(events);
    const std::vector<CounterSeries> series = counters.finish();
    const auto is_of_system = [](const CounterSeries& one) { return one.source == system_counters_source; };
    if (name_.empty() && !series.empty() && std::all_of(series.begin(), series.end(), is_of_system))
      session.messages().hint("to record the counters of the runtime and the application too:",
                              recording_commands(topics::counters)[0]);
    if (session.format() != Format::text) {
      session.print(counters_document(series, timeline_ || session.settings().table == "intervals"));
    } else if (!series.empty()) {
      print_counters(session.text(), series, timeline_);
    }
    return Outcome::empty_if(series.empty(), topics::counters, !name_.empty());
  }

 private:
  std::string name_;
  bool timeline_ = false;
};

}  // namespace

std::unique_ptr<Command> make_counters() {
  return std::make_unique<CountersCommand>();
}

}  // namespace pvanalyze

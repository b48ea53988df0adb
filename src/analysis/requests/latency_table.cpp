#include "pvanalyze/analysis/requests/latency_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/base/sql_text.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

constexpr size_t most_rows_on_the_page = 20;

FigureTable::Figure count_figure(uint64_t count) {
  return {grouped(count), static_cast<double>(count)};
}

FigureTable::Row latency_row(const ActivityRow& row) {
  const Latencies times = row.latencies.value_or(Latencies());
  const auto time_figure = [&row](double time_ms) -> FigureTable::Figure {
    if (!row.latencies) return {std::string(not_available)};
    return {fmt::format("{:.1f} ms", time_ms), time_ms};
  };
  constexpr size_t statement_room = 200;
  return {row.kind == ActivityKind::statement ? brief_statement(row.name, statement_room) : row.name,
          {count_figure(row.count), count_figure(row.failures), time_figure(times.p50_ms),
           time_figure(times.p99_ms), time_figure(times.max_ms),
           row.has_total() ? time_figure(row.total_ms) : FigureTable::Figure{std::string(not_available)}}};
}

}  // namespace

FigureTable latency_table(std::string heading, std::span<const ActivityRow> rows) {
  FigureTable table{{std::move(heading), "Count", "Failed", "Median", "p99", "Slowest", "Total"}};
  table.sorted_column = table.headings.size() - 1;
  for (const ActivityRow& row : rows.first(std::min(rows.size(), most_rows_on_the_page)))
    table.rows.push_back(latency_row(row));
  return table;
}

FigureTable await_table(std::span<const AwaitRow> rows) {
  FigureTable table{{"Await", "Count", "Unfinished", "Waited"}};
  table.sorted_column = table.headings.size() - 1;
  for (const AwaitRow& row : rows.first(std::min(rows.size(), most_rows_on_the_page))) {
    table.rows.push_back({row.place.display() + row.place.line_suffix(),
                          {count_figure(row.count),
                           count_figure(row.unfinished),
                           {fixed(row.waited_ms, 1, " ms"), row.waited_ms}}});
  }
  return table;
}

}  // namespace pvanalyze

#include <fmt/ranges.h>

#include "pvanalyze/analysis/requests/request_places.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/sql_text.h"
#include "request_columns.h"
#include "request_report.h"

namespace pvanalyze {
namespace {

std::string statuses_text(const ActivityRow& row) {
  std::vector<std::string> counts;
  for (const auto& [status, count] : row.statuses)
    counts.push_back(fmt::format("{} x {}", grouped(count), status_text(status)));
  return fmt::format("{}", fmt::join(counts, ", "));
}

std::string place_text(const FrameName& place) {
  return place.display() + place.line_suffix();
}

void print_detail(TextWriter& text, std::string_view label, const std::string& words) {
  constexpr size_t lead = 16;
  if (!words.empty()) text.line("{:>{}}: {}", label, lead - 2, text.cut(words, text.room_after(lead)));
}

void print_relatives(TextWriter& text, std::string_view label, const std::vector<ChildTotals>& relatives) {
  constexpr size_t most_shown = 3;
  constexpr size_t statement_room = 70;
  for (size_t i = 0; i < relatives.size() && (i < most_shown || text.is_wide()); ++i) {
    const ChildTotals& relative = relatives[i];
    const bool is_brief = relative.kind == ActivityKind::statement && !text.is_wide();
    print_detail(
        text, label,
        fmt::format("{} ({}{})", is_brief ? brief_statement(relative.name, statement_room) : relative.name,
                    counted(relative.count, "time"),
                    relative.has_foreign_time ? "" : ", " + fixed(relative.total_ms, 1, " ms")));
  }
}

// Those that took a fair part of the time.
void print_awaits_within(TextWriter& text, const AwaitSums& sums, double total_ms, AwaitPlaces& places) {
  constexpr size_t most_shown = 3;
  constexpr double least_percent = 10;
  std::vector<AwaitRow> rows = places.rows_of(sums);
  keep_top(rows, most_shown);
  for (const AwaitRow& row : rows) {
    if (percent_of(row.waited_ms, total_ms) >= least_percent)
      print_detail(text, "awaits at", fmt::format("{} ({:.1f} ms)", place_text(row.place), row.waited_ms));
  }
}

void print_overheads(TextWriter& text, const Overheads& overheads) {
  if (overheads.retries > 0) print_detail(text, "retries", grouped(overheads.retries));
  if (overheads.connections == 0 && overheads.queued_calls == 0) return;
  print_detail(text, "connections",
               fmt::format("{} new; {} waited {:.1f} ms for one", grouped(overheads.connections),
                           counted(overheads.queued_calls, "call"), overheads.queued_ms));
}

void print_origin(TextWriter& text, const ActivityRow& row, AwaitPlaces& places) {
  if (const std::optional<FrameName> place = place_of(row, places))
    print_detail(text, "from", place_text(*place));
  print_relatives(text, "called by", row.callers);
}

void print_database(TextWriter& text, const RequestReport& report) {
  const RequestTotals& totals = report.totals;
  if (totals.statements.empty() && totals.connection_waits.failures == 0) return;
  text.blank();
  statement_columns(&text).print(text, totals.statements, {},
                                 [&](const ActivityRow& row) { print_origin(text, row, report.places); });
  if (totals.connection_waits.count == 0) return;
  text.blank();
  text.line("Database connections: {} asked for, {:.1f} ms waited, {:.1f} ms held",
            grouped(totals.connection_waits.count), totals.connection_waits.total_ms,
            totals.connection_uses.total_ms);
  if (const std::optional<PlaceShare> holder = main_place(totals.connection_uses, report.places))
    print_detail(text, "held most by",
                 fmt::format("{} ({:.0f}%)", place_text(holder->place), holder->percent));
}

void print_awaits(TextWriter& text, const std::vector<AwaitRow>& rows) {
  if (rows.empty()) return;
  text.blank();
  await_columns().print(text, rows, {}, [&text](const AwaitRow& row) {
    if (row.callee) print_detail(text, "in", row.callee->display());
  });
}

void print_activity_rows(TextWriter& text, const std::vector<ActivityRow>& rows, const char* title,
                         const RequestReport& report) {
  if (rows.empty()) return;
  const TimeAccount& account = report.account;
  text.blank();
  activity_row_columns(rows, title, account).print(text, rows, {}, [&](const ActivityRow& row) {
    if (row.statuses.size() > 1 || !row.statuses.contains(200))
      print_detail(text, "status", statuses_text(row));
    if (row.kind != ActivityKind::outgoing) print_detail(text, "time", parts_text(account.parts_of(row.use)));
    print_awaits_within(text, row.use.awaits, row.total_ms, report.places);
    print_relatives(text, "calls", row.children);
    print_overheads(text, row.overheads);
    print_origin(text, row, report.places);
  });
}

void print_single_activities(TextWriter& text, const std::vector<Activity>& rows,
                             const RequestReport& report) {
  if (rows.empty()) return;
  const TimeAccount& account = report.account;
  text.blank();
  single_activity_columns(rows.front().is_unfinished, account)
      .print(text, rows, {}, [&](const Activity& one) {
        if (one.kind != ActivityKind::outgoing)
          print_detail(text, "time", parts_text(account.parts_of(one.use)));
        print_awaits_within(text, one.use.awaits, one.duration_ms.value_or(0), report.places);
      });
}

}  // namespace

void print_requests(TextWriter text, const RequestReport& report) {
  const RequestTotals& totals = report.totals;
  text.heading("Requests");
  text.field("Incoming Requests", grouped(totals.request_count));
  if (totals.request_count > 0)
    text.field("Failed", totals.failed ? grouped(*totals.failed) : std::string(not_available));
  if (totals.latencies) {
    text.field("Latency", fmt::format("p50 {:.1f} ms, p99 {:.1f} ms, max {:.1f} ms", totals.latencies->p50_ms,
                                      totals.latencies->p99_ms, totals.latencies->max_ms));
  }
  if (report.unfinished_count > 0) text.field("Unfinished", grouped(report.unfinished_count));
  if (report.began_before > 0) text.field("Began Before Trace", grouped(report.began_before));
  print_activity_rows(text, totals.endpoints, "Endpoint", report);
  print_awaits(text, report.awaits);
  print_database(text, report);
  print_activity_rows(text, totals.outgoing, "Outgoing call", report);
  print_activity_rows(text, totals.others, "Activity", report);
  print_single_activities(text, totals.slowest, report);
  print_single_activities(text, totals.unfinished, report);
}

}  // namespace pvanalyze

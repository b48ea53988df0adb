#include "request_columns.h"
#include "request_report.h"

namespace pvanalyze {
namespace {

Json callers_json(const ActivityRow& row) {
  return children_json(row.callers);
}

Json connections_json(const RequestReport& report) {
  const RequestTotals& totals = report.totals;
  if (totals.connection_waits.count == 0) return {};
  Json json{{"count", totals.connection_waits.count},
            {"failed", totals.connection_waits.failures},
            {"waitedMs", rounded(totals.connection_waits.total_ms, 3)},
            {"heldMs", rounded(totals.connection_uses.total_ms, 3)}};
  row_place_columns(report.places).add_to(json, totals.connection_uses);
  return json;
}

}  // namespace

ResultDocument requests_document(const RequestReport& report) {
  const RequestTotals& totals = report.totals;
  const auto latency = [&totals](double Latencies::*member) {
    return totals.latencies ? rounded((*totals.latencies).*member, 3) : Json();
  };
  ResultDocument result({{"totalRequests", totals.request_count},
                         {"failedRequests", or_null(totals.failed)},
                         {"unfinishedCount", report.unfinished_count},
                         {"beganBeforeTrace", report.began_before},
                         {"p50Ms", latency(&Latencies::p50_ms)},
                         {"p99Ms", latency(&Latencies::p99_ms)}});
  Columns<ActivityRow> columns = activity_row_columns({}, "", report.account);
  Columns<ActivityRow> endpoint_columns = columns;
  endpoint_columns.add({"awaits", "", cell::plain, [&report](const ActivityRow& row) {
                          return await_columns().array(report.places.rows_of(row.use.awaits));
                        }});
  result.add_table("endpoints", endpoint_columns, totals.endpoints);
  columns.add({"callers", "", cell::plain, callers_json});
  Columns<ActivityRow> call_columns = columns;
  call_columns.add(
      {{"retries", "", cell::count, [](const ActivityRow& row) { return row.overheads.retries; }},
       {"newConnections", "", cell::count, [](const ActivityRow& row) { return row.overheads.connections; }},
       {"queuedMs", "", cell::ms, [](const ActivityRow& row) { return row.overheads.queued_ms; }}});
  call_columns.add(row_place_columns(report.places));
  result.add_table("outgoing", call_columns, totals.outgoing);
  result.add_table("activities", columns, totals.others);
  result.add_table("slowest", single_activity_columns(false, report.account), totals.slowest);
  result.add_table("unfinished", single_activity_columns(true, report.account), totals.unfinished);
  Columns<ActivityRow> statements = statement_columns(nullptr);
  statements.add(row_place_columns(report.places));
  statements.add({"callers", "", cell::plain, callers_json});
  result.add_table("statements", statements, totals.statements);
  result.add_table("awaits", await_columns(), report.awaits);
  result.add("connections", connections_json(report));
  return result;
}

}  // namespace pvanalyze

#include "request_columns.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>

#include "pvanalyze/analysis/requests/request_places.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/sql_text.h"
#include "pvanalyze/report/name_column.h"

namespace pvanalyze {
namespace {

struct PartName {
  std::string_view key;
  std::string_view words;
};

// In the order of TimePart.
constexpr std::array<PartName, time_part_count> part_names{{{"runningMs", "running"},
                                                            {"blockedMs", "blocked"},
                                                            {"lockWaitMs", "lock wait"},
                                                            {"gcPauseMs", "GC pause"},
                                                            {"outgoingMs", "outgoing call"},
                                                            {"childActivityMs", "child activity"},
                                                            {"awaitingMs", "awaiting"},
                                                            {"unknownMs", "unknown"}}};

Json parts_json(const std::optional<TimeParts>& parts) {
  if (!parts) return {};
  Json json;
  for (size_t i = 0; i < time_part_count; ++i)
    json[std::string(part_names[i].key)] = rounded(parts->ms[i], 3);
  if (!(*parts)[TimePart::unknown]) json["unknownMs"] = 0;
  return json;
}

Json statuses_json(const ActivityRow& row) {
  Json json;
  for (const auto& [status, count] : row.statuses) json[status_text(status)] = count;
  return json;
}

// "method", "file" and "line". The text has only the first, with its line.
template <class Row, class PlaceOf>
Columns<Row> place_columns(const char* title, PlaceOf place_in) {
  const auto line_key = [place_in](const char* key) {
    return [place_in, key](const Row& row) {
      return line_keys(std::optional(place_in(row)).value_or(FrameName()))[key];
    };
  };
  return {{"method", title, cell::method, place_in},
          {"file", "", cell::text, line_key("file")},
          {"line", "", cell::plain, line_key("line")}};
}

std::optional<uint64_t> runs_per_request(const ActivityRow& row) {
  std::map<uint64_t, uint64_t> runs;
  for (const ChildTotals& caller : row.callers) {
    for (const auto& [number, requests] : caller.runs) runs[number] += requests;
  }
  return median_runs(runs);
}

}  // namespace

std::string parts_text(const std::optional<TimeParts>& parts) {
  constexpr double least_percent = 1;
  if (!parts) return "";
  double total_ms = 0;
  std::vector<std::pair<std::string_view, double>> known;
  for (size_t i = 0; i < time_part_count; ++i)
    total_ms += known.emplace_back(part_names[i].words, parts->ms[i].value_or(0)).second;
  if ((*parts)[TimePart::unknown] == total_ms) return "";
  rank_by(known, [](const auto& part) { return part.second; });
  std::vector<std::string> shares;
  for (const auto& [words, time_ms] : known) {
    if (percent_of(time_ms, total_ms) >= least_percent)
      shares.push_back(fmt::format("{} {:.0f}%", words, percent_of(time_ms, total_ms)));
  }
  return fmt::format("{}", fmt::join(shares, ", "));
}

Json children_json(const std::vector<ChildTotals>& children) {
  return array_of(children, [](const ChildTotals& child) {
    return Json{{"name", child.name},
                {"count", child.count},
                {"totalMs", child.has_foreign_time ? Json() : rounded(child.total_ms, 3)}};
  });
}

Columns<ActivityRow> activity_row_columns(const std::vector<ActivityRow>& rows, const char* title,
                                          const TimeAccount& account) {
  const auto title_if = [&rows](const char* words, auto has) {
    return std::any_of(rows.begin(), rows.end(), has) ? words : "";
  };
  const auto failed = [](const ActivityRow& row) { return row.failed(); };
  const auto total = [](const ActivityRow& row) {
    return row.has_total() ? std::optional(row.total_ms) : std::nullopt;
  };
  const auto allocated = [&account](const ActivityRow& row) { return account.allocated_by(row.use); };
  Columns<ActivityRow> columns{{"name", title, cell::name, &ActivityRow::name},
                               {"count", "Count", cell::count, &ActivityRow::count},
                               {"statuses", "", cell::plain, statuses_json},
                               {"failed", title_if("Failed", failed), cell::count, failed}};
  const auto add_latency = [&](const char* key, const char* words, double Latencies::*member) {
    columns.add({key, title_if(words, std::mem_fn(&ActivityRow::has_times)), cell::ms,
                 [member](const ActivityRow& row) {
                   return row.latencies ? std::optional((*row.latencies).*member) : std::nullopt;
                 }});
  };
  add_latency("p50Ms", "p50 ms", &Latencies::p50_ms);
  add_latency("p90Ms", "p90 ms", &Latencies::p90_ms);
  add_latency("p99Ms", "p99 ms", &Latencies::p99_ms);
  add_latency("maxMs", "Max ms", &Latencies::max_ms);
  columns.add(
      {{"totalMs", title_if("Total ms", total), cell::ms, total},
       {"allocatedBytes", title_if("Allocated", allocated), cell::bytes, allocated},
       {"parts", "", cell::plain,
        [&account](const ActivityRow& row) {
          return row.has_total() ? parts_json(account.parts_of(row.use)) : Json();
        }},
       {"children", "", cell::plain, [](const ActivityRow& row) { return children_json(row.children); }}});
  return columns;
}

Columns<Activity> single_activity_columns(bool are_unfinished, const TimeAccount& account) {
  Columns<Activity> columns{{"id", "Id", cell::text, [](const Activity& one) { return one.id_text(); }},
                            {"name", "", cell::text, &Activity::name},
                            {"path", "", cell::text,
                             [](const Activity& one) { return one.path.empty() ? Json() : Json(one.path); }}};
  if (!are_unfinished)
    columns.add({{"status", "", cell::plain, &Activity::status},
                 {"", "Status", cell::plain,
                  [](const Activity& one) { return one.status ? Json(status_text(*one.status)) : Json(); }}});
  columns.add({{"startMs", "Start ms", cell::ms, &Activity::start_ms},
               {are_unfinished ? "ageMs" : "durationMs", are_unfinished ? "Age ms" : "Took ms", cell::ms,
                &Activity::duration_ms},
               {"parts", "", cell::plain,
                [&account](const Activity& one) { return parts_json(account.parts_of(one.use)); }},
               {"children", "", cell::plain, [](const Activity& one) { return children_json(one.children); }},
               {"", are_unfinished ? "Unfinished" : "Slowest", cell::name, [](const Activity& one) {
                  // The method, or the host, and the path as it was asked for.
                  return one.path.empty() ? one.name : one.name.substr(0, one.name.find('/')) + one.path;
                }}});
  return columns;
}

Columns<ActivityRow> statement_columns(const TextWriter* text) {
  const auto latency = [](double Latencies::*member) {
    return [member](const ActivityRow& row) {
      return row.latencies ? std::optional((*row.latencies).*member) : std::nullopt;
    };
  };
  const auto name = [text](const ActivityRow& row) {
    constexpr size_t figures_width = 60;
    return text == nullptr || text->is_wide() ? row.name
                                              : brief_statement(row.name, text->room_after(figures_width));
  };
  return {{"name", "Statement", cell::name, name},
          {"count", "Count", cell::count, &ActivityRow::count},
          {"failed", "Failed", cell::count, &ActivityRow::failures},
          {"perRequest", "Per request", cell::count, runs_per_request},
          {"p50Ms", "p50 ms", cell::ms, latency(&Latencies::p50_ms)},
          {"p99Ms", "p99 ms", cell::ms, latency(&Latencies::p99_ms)},
          {"totalMs", "Total ms", cell::ms, &ActivityRow::total_ms}};
}

Columns<AwaitRow> await_columns() {
  Columns<AwaitRow> columns = place_columns<AwaitRow>("Await", [](const AwaitRow& row) { return row.place; });
  columns.add({{"count", "Count", cell::count, &AwaitRow::count},
               {"waitedMs", "Waited ms", cell::ms, &AwaitRow::waited_ms},
               {"unfinished", "Unfinished", cell::count, &AwaitRow::unfinished},
               {"callee", "", cell::text,
                [](const AwaitRow& row) { return row.callee ? Json(row.callee->full()) : Json(); }}});
  return columns;
}

Columns<ActivityRow> row_place_columns(AwaitPlaces& places) {
  return place_columns<ActivityRow>("", [&places](const ActivityRow& row) { return place_of(row, places); });
}

}  // namespace pvanalyze

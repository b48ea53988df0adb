#include "pvanalyze/analysis/requests/requests_part.h"

#include <fmt/format.h>

#include <tuple>

#include "pvanalyze/analysis/requests/latency_table.h"

namespace pvanalyze {
namespace {

Fact requests_figure(const RequestTotals& totals) {
  std::string detail = "no activity ids, so no times";
  if (totals.latencies) {
    detail =
        fmt::format("median {:.1f} ms, p99 {:.1f} ms", totals.latencies->p50_ms, totals.latencies->p99_ms);
  } else if (totals.request_count == 0) {
    detail = "none ended";
  }
  if (totals.failed) detail += fmt::format(", {} failed", grouped(*totals.failed));
  if (totals.unfinished_requests() > 0)
    detail += fmt::format(", {} unfinished", grouped(totals.unfinished_requests()));
  return {"Requests", grouped(totals.request_count), detail};
}

Fact dependency_figure(std::string label, const ChildTotals& sum) {
  std::string detail = sum.total_ms > 0 ? fixed(sum.total_ms, 1, " ms in all") : "no times";
  if (sum.failures > 0) detail += fmt::format(", {} failed", grouped(sum.failures));
  return {std::move(label), grouped(sum.count), detail};
}

}  // namespace

RequestsPart::RequestsPart(Survey& survey)
    : window_(survey.window()),
      sites_(survey.sites()),
      table_({window_}),
      tracker_(survey.events(), {.other_activities = false, .sites = &sites_},
               [this](Activity& activity) { table_.add(activity); }),
      places_(tracker_.places()) {}

void RequestsPart::choose_endpoints(const std::string& text) {
  has_chosen_endpoints_ = !text.empty();
  table_ = RequestTable({window_, text});
}

void RequestsPart::finish(const Survey& survey) {
  evidence_ = tracker_.finish(survey.pass().duration_ms);
  totals_ = table_.finish();
}

void RequestsPart::add_to_digest(const Survey& /*survey*/, Digest& digest) const {
  if (totals_.request_count > 0 || totals_.unfinished_requests() > 0)
    digest.figures.push_back(requests_figure(totals_));
  for (const auto& [label, kind] : {std::pair{"Outgoing Calls", ActivityKind::outgoing},
                                    std::pair{"Statements", ActivityKind::statement}}) {
    const ChildTotals sum = has_chosen_endpoints_ ? totals_.sum_within_endpoints(kind) : totals_.sum_of(kind);
    if (sum.count > 0) digest.figures.push_back(dependency_figure(label, sum));
  }
}

void RequestsPart::add_to_page(const Survey& /*survey*/, std::vector<PageSection>& sections) const {
  for (const auto& [title, heading, rows] : {std::tuple{"Endpoints", "Endpoint", &totals_.endpoints},
                                             std::tuple{"Outgoing calls", "Call", &totals_.outgoing},
                                             std::tuple{"Statements", "Statement", &totals_.statements},
                                             std::tuple{"Spans", "Span", &totals_.others}}) {
    if (!rows->empty()) sections.push_back({.title = title, .table = latency_table(heading, *rows)});
  }
  const std::vector<AwaitRow> awaits = places_.rows_of(totals_.awaits());
  if (!awaits.empty()) sections.push_back({.title = "Where requests awaited", .table = await_table(awaits)});
}

}  // namespace pvanalyze

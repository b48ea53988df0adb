// The result of `requests`, as JSON and as text.
#pragma once

#include "pvanalyze/analysis/requests/request_table.h"
#include "pvanalyze/analysis/requests/time_parts.h"
#include "pvanalyze/commands/framework/session.h"

namespace pvanalyze {

struct RequestReport {
  RequestTotals totals;
  const TimeAccount& account;
  AwaitPlaces& places;
  std::vector<AwaitRow> awaits;
  uint64_t began_before = 0;
  size_t unfinished_count = 0;  // before `--top` cut the list
};

ResultDocument requests_document(const RequestReport& report);
void print_requests(TextWriter text, const RequestReport& report);

}  // namespace pvanalyze

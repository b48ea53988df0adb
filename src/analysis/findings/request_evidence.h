// What the rules about endpoints, calls, statements and awaits share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/findings/finding.h"
#include "pvanalyze/analysis/requests/requests_part.h"

namespace pvanalyze {

// Only to rank what fails among the other findings.
inline constexpr double nominal_failure_ms = 1000;

bool is_slow(const ActivityRow& row);
bool fails_often(uint64_t failures, uint64_t count);

// For a child of an endpoint.
bool is_repeated_statement(const ChildTotals& child);
bool has_exhausted_pool(const RequestTotals& totals);

// The costliest few, as no rule should fill the list.
Findings first_findings(Findings findings);

std::string_view endpoint_in_evidence(std::string_view name);

// "3 requests, median 1.0 ms, p99 2.0 ms"
std::string latency_text(const ActivityRow& row);

// "3 of 20 requests (15%)"
std::string share_text(uint64_t part, uint64_t whole, std::string_view noun);

// `requests` for that endpoint or call. If the trace has no more than its times, the recording that has.
NextStep look_at_endpoint(const Survey& survey, std::string_view name);

// Requests overlap, so their sum can exceed the time that there was.
double within_window(const Survey& survey, double time_ms);

std::optional<FrameName> place_of_row(const Survey& survey, const ActivityRow& row);

}  // namespace pvanalyze

// The tables of `requests`, for its text and its JSON.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/analysis/requests/activity_rows.h"
#include "pvanalyze/analysis/requests/time_parts.h"
#include "pvanalyze/report/columns.h"

namespace pvanalyze {

// The text leaves out the columns that those rows have nothing for.
Columns<ActivityRow> activity_row_columns(const std::vector<ActivityRow>& rows, const char* title,
                                          const TimeAccount& account);
Columns<Activity> single_activity_columns(bool are_unfinished, const TimeAccount& account);
// With a writer, the statements are shortened to fit its lines.
Columns<ActivityRow> statement_columns(const TextWriter* text);
Columns<AwaitRow> await_columns();
// "method", "file" and "line", only for JSON.
Columns<ActivityRow> row_place_columns(AwaitPlaces& places);

Json children_json(const std::vector<ChildTotals>& children);

// "running 62%, GC pause 31%", the largest first. Empty if nothing is known.
std::string parts_text(const std::optional<TimeParts>& parts);

}  // namespace pvanalyze

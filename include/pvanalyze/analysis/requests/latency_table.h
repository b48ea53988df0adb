// Endpoints, calls, statements and awaits as tables for the summary's page.
#pragma once

#include <span>
#include <string>

#include "pvanalyze/analysis/requests/request_table.h"
#include "pvanalyze/analysis/survey/figures.h"

namespace pvanalyze {

// The rows must have the largest total time first.
FigureTable latency_table(std::string heading, std::span<const ActivityRow> rows);
FigureTable await_table(std::span<const AwaitRow> rows);

}  // namespace pvanalyze

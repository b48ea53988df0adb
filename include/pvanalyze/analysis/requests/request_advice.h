// What to say beside the table of requests: what the trace could not tell, and where to look next.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/analysis/requests/request_table.h"
#include "pvanalyze/analysis/requests/time_parts.h"
#include "pvanalyze/analysis/survey/next_step.h"

namespace pvanalyze {

// A sentence for each thing that the result lacks because it was not recorded.
std::vector<std::string> gaps_in_recording(const RequestTotals& totals, const ActivityEvidence& evidence,
                                           const TimeAccount& account);

// The recording of that process which tells what its requests do.
NextStep record_requests(ProcessId process);

// A sentence for each way in which the rows may mislead.
std::vector<std::string> doubts_of_rows(const RequestTotals& totals);

struct Advice {
  std::string question;
  NextStep next;
};

// The commands that show the code behind the slowest request or, if the user has chosen, behind the first
// row.
std::vector<Advice> advise_on_requests(const RequestTotals& totals, const TimeAccount& account,
                                       bool is_chosen);

}  // namespace pvanalyze

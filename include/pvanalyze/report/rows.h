// The things that several commands print, so that they all print them alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/events/event_census.h"
#include "pvanalyze/analysis/exceptions/exceptions.h"
#include "pvanalyze/analysis/gc/gc_log.h"
#include "pvanalyze/analysis/processes/processes.h"
#include "pvanalyze/analysis/survey/figures.h"
#include "pvanalyze/report/columns.h"
#include "pvanalyze/report/json.h"
#include "pvanalyze/trace/remarks.h"

namespace pvanalyze {

template <class Id>
std::string id_text(Id id) {
  return std::to_string(static_cast<int64_t>(id));
}

inline std::string id_text(ProcessId id) {
  return std::to_string(number_of(id));
}

// Null if the file names no process.
Json process_id_json(ProcessId id);

// "GC Stats for dotnet (PID 12)"
std::string title_for(std::string_view subject, const Process& process);

// `processId` and `processName`, for more keys to follow.
Json process_keys(const Process& process);

// A process as an object of its own, with its command line.
Json process_json(const Process& process);
// ISO 8601 in the local zone, or null.
Json local_time_json(const std::optional<WallTime>& time);

// "background" or "blocking"
std::string kind_name(const Gc& gc);

// A list of GCs, without their process. `gc_json` puts that before them.
const Columns<const Gc*>& gc_columns();
Json gc_json(const Gc& gc, const Process& process);

// The columns refer to `exceptions`.
Columns<Throw> throw_columns(const Exceptions& exceptions);

const Columns<EventCount>& event_count_columns();
Json member_json(const Member& member);
Json warning_json(const Warning& warning);

}  // namespace pvanalyze

// The three ways in which `collect` records. Each returns the code that the program should exit with.
#pragma once

#include "collect_options.h"
#include "pvanalyze/commands/framework/session.h"
#include "pvanalyze/record/runtime_recorder.h"

namespace pvanalyze {

// Everything, into a file that grows.
int collect_whole(const CollectOptions& options, Session& session);

// The latest part, which is saved for each trigger and at the end.
int collect_latest(const CollectOptions& options, Session& session);

// The whole machine, with the Windows kernel's events.
int collect_machine(const CollectOptions& options, Session& session);

void warn_of_lost_events(const record::RuntimeRecorder& recorder, std::string_view effect,
                         Messages& messages);

}  // namespace pvanalyze

// Keeps a heap snapshot from taking more memory than the process may have. The runtime holds what it has
// written and we have not yet read, up to the size of its buffer.
#pragma once

#include "pvanalyze/commands/framework/console.h"
#include "pvanalyze/record/eventpipe/target.h"

namespace pvanalyze {

struct SnapshotChoices {
  bool is_forced = false;
  bool has_own_buffer_size = false;
};

bool takes_snapshot(const record::SessionRequest& session);

// Makes the buffer small enough for the memory that is left. Unless it is forced, it throws an InputError
// with the figures if a whole snapshot may not fit in that.
void fit_snapshot_to_memory(record::SessionRequest& session, const record::Target& target,
                            SnapshotChoices choices, const Console& console);

}  // namespace pvanalyze

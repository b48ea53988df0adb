// Traces that are extreme in one way. All but the last have `count` CPU samples, all running, in one region.
#pragma once

#include "support/payload.h"

namespace pvanalyze::test {

// Each sample is written by a thread of its own, and the file has them from the latest to the earliest.
Buffer trace_of_many_threads(size_t count);
// No two samples have the same stack, by address or by name.
Buffer trace_of_many_stacks(size_t count);
// Two threads' samples, all of the first before any of the second, so that none can be released early.
Buffer trace_of_one_region(size_t count);
// Each lock is waited for once, and longer than the one before it.
Buffer trace_of_many_locks(size_t count);

}  // namespace pvanalyze::test

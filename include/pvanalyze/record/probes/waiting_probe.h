// Measures where threads wait, for a recording whose sampler sees only those that run.
#pragma once

#include <functional>
#include <vector>

#include "pvanalyze/record/probe.h"

namespace pvanalyze::record {

// Gives a stack's addresses, innermost first, from a copy of it that begins at the stack pointer.
using Unwind =
    std::function<std::vector<uint64_t>(uint64_t instruction_pointer, uint64_t stack_pointer, Bytes stack)>;

// It reads the stacks of sleeping threads from outside. Where that is forbidden, it runs the runtime's
// sampler for a moment each second.
void open_waiting_probe(ProbeSetup& setup, Unwind unwind);

}  // namespace pvanalyze::record

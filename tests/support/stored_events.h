// Puts the events that `collect` stores into a built trace.
#pragma once

#include "pvanalyze/schema/collector/collector_events.h"
#include "support/runtime_trace.h"

namespace pvanalyze::test {

template <class Stored>
void store(RuntimeTrace& trace, double ms, const Stored& event, uint64_t thread = 0,
           const Stack& stack = {}) {
  trace.event({std::string(Stored::stored_provider), Stored::id, Stored::version, std::string(Stored::name)},
              ms, thread, Payload().raw(collector::payload_of(event)), stack);
}

}  // namespace pvanalyze::test

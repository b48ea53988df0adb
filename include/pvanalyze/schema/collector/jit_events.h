// What `collect` keeps of the JIT's events about inlining and tail calls.
#pragma once

#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze::collector {

// It stands in the place of the runtime's event, and has its time.
struct JitDecision : Stored<JitDecision, 70, 2> {
  static constexpr std::string_view name = "JitDecision";

  enum class Outcome : uint8_t { inlined, not_inlined, tail_call, no_tail_call };

  Outcome outcome = Outcome::inlined;

  void fields(auto& field) { field("Outcome", outcome); }
};

}  // namespace pvanalyze::collector

// Shortens the JIT's events about inlining and tail calls, on a trace's way to another sink.
//
// Each of them names three methods in full, so they are most of what a program sends while it warms up.
// Reports only count them, and a collector::JitDecision is enough for that.
#pragma once

#include "pvanalyze/base/hash.h"
#include "pvanalyze/record/eventpipe/providers.h"
#include "pvanalyze/record/trace_sink.h"

namespace pvanalyze::record {

// Whether these turn those events on.
bool asks_for_jit_decisions(const std::vector<Provider>& providers);

class JitDecisionSink final : public TraceSink {
 public:
  explicit JitDecisionSink(TraceSink& next) : next_(next) {}

  void begin(const TraceHeader& header) override { next_.begin(header); }
  void add(const TraceBlock& block) override;
  void end(bool is_whole) override { next_.end(is_whole); }

 private:
  void define(const TraceBlock& block);
  bool has_decision(const TraceBlock& block) const;
  void add_shortened(const TraceBlock& block);

  TraceSink& next_;
  HashMap<uint32_t, std::vector<uint8_t>> short_payloads_;  // by the runtime's metadata id
};

}  // namespace pvanalyze::record

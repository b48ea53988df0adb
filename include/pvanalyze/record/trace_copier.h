// Passes the runtime's stream to a sink, a whole block at a time. It polls the probes, and puts their events
// between the blocks, where they keep the trace in time order. It is told the time, and never waits.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/record/probe.h"
#include "pvanalyze/record/runtime_stream.h"

namespace pvanalyze::record {

class TraceCopier final : TraceSink {
 public:
  using State = StreamSplitter::State;

  // `clock_offset` is how far the process's monotonic clock is ahead of ours.
  TraceCopier(const std::vector<Provider>& providers, Probes probes, TraceSink& sink, Instant now,
              std::chrono::nanoseconds clock_offset = {});

  // The next bytes of the runtime's stream, cut anywhere.
  void take(Bytes bytes, Instant now);

  // Polls the probes that are due, and returns when the next one is.
  Instant poll(Instant now);
  void stop_probes(Instant now);

  // For events that no probe adds.
  AddedEvents& added() { return added_; }

  // The stream is over, whole or not: writes the added events that still wait.
  void flush();
  // The same, and tells the sink of the end.
  void close();

  State state() const { return splitter_.state(); }
  uint64_t lost_events() const { return runtime_.lost_events(); }

  // Nothing before the header has come.
  std::optional<Ticks> ticks_at(Instant time) const;
  // Just after all that has been written, once the header has come.
  Instant end_time() const;

 private:
  struct ScheduledProbe {
    std::unique_ptr<Probe> probe;
    Instant next_poll;
  };

  void begin(const TraceHeader& header) override;
  void add(const TraceBlock& block) override;
  void end(bool is_whole) override { sink_.end(is_whole); }

  void watch_for_rundown();
  void write_added_until(Ticks ticks);

  TraceSink& sink_;
  std::vector<ScheduledProbe> probes_;
  StreamSplitter splitter_;
  BlockEvents runtime_;
  AddedEvents added_;
  Instant created_;
  std::chrono::nanoseconds clock_offset_;
  std::optional<ClockPair> clocks_;
  Instant last_heard_;
  Instant last_written_;
  std::optional<Ticks> rundown_start_;
  bool are_probes_stopped_ = false;
  bool are_probes_done_ = false;  // They hold nothing back any more, but are still subscribed.
};

}  // namespace pvanalyze::record

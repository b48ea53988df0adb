// Records one EventPipe session of a live runtime, with its probes, from its start to its last byte.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/record/jit_decision_sink.h"
#include "pvanalyze/record/recording.h"
#include "pvanalyze/record/trace_copier.h"

namespace pvanalyze::record {

class RuntimeRecorder final : public Recorder {
 public:
  // Opens the probes, starts the session, resumes a suspended target, and returns once the sink has the
  // trace's header. Throws an InputError that names the target. Any call may throw what the sink throws.
  RuntimeRecorder(Target& target, RecordingPlan plan, TraceSink& sink);
  ~RuntimeRecorder() override;

  void advance() override;
  void stop() override;
  void abandon() override { end(Ending::abandoned); }
  bool is_stopping() const override { return stop_.has_value(); }
  std::optional<Ending> ending() const override { return ending_; }

  // Adds an event of the collector's. That can be done until `close`, also after the session has ended.
  template <class Stored>
  void add(const Stored& event) {
    copier_.added().add(ending_ ? copier_.end_time() : now(), event);
  }

  // Once it has ended: tells the sink so.
  void close() { copier_.close(); }

  // The present moment on the trace's clock.
  Ticks ticks_now() const { return copier_.ticks_at(now()).value_or(0); }
  uint64_t lost_events() const { return copier_.lost_events(); }
  // As the probes have changed it.
  const SessionRequest& session() const { return plan_.session; }
  // What the probes cannot measure here.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Stop {
    Instant asked_at = now();
    Instant progress_at = now();
    size_t bytes_since_progress = 0;

    bool is_overdue(size_t arrived_bytes, Milliseconds patience);
  };

  TraceCopier open_probes(TraceSink& sink);
  void start();
  void send_stop(Milliseconds patience);
  void hang_up();
  void end(Ending ending);

  Target& target_;
  RecordingPlan plan_;
  std::vector<std::string> notes_;
  JitDecisionSink shortened_;
  TraceCopier copier_;
  std::vector<uint8_t> buffer_;
  std::optional<Channel> stream_;
  std::optional<Channel> stop_channel_;
  std::optional<uint64_t> session_id_;
  std::optional<Stop> stop_;
  std::optional<Ending> ending_;
};

}  // namespace pvanalyze::record

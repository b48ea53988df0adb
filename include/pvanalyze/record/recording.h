// One tracing session with a live runtime, from its start to its last byte. Its user calls `advance` until
// it has ended. Reading the kernel and copying the stream on one thread keeps the two in time order.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pvanalyze/record/eventpipe/target.h"
#include "pvanalyze/record/trace_copier.h"

namespace pvanalyze::record {

struct RecordingPlan {
  SessionRequest session;
  bool reads_kernel = true;
  bool writes_heap = false;
  Milliseconds patience{15'000};  // with a runtime that says nothing when it should
};

enum class Ending : uint8_t {
  whole,
  cut_short,  // the process died
  garbled,
  silent,  // the runtime was asked to stop, and then sent nothing more
  abandoned,
};

class Recording {
 public:
  // Starts the session, resumes a suspended target, and returns once the trace's header has gone to the sink.
  // Throws an InputError that names the target. Any call may throw what the sink throws.
  Recording(Target& target, const RecordingPlan& plan, Sink sink);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  // Ends the session in the target if that has not been done.
  ~Recording();

  // Passes on what arrives within a few hundredths of a second.
  void advance();

  // Asks the runtime to write what it still has, and the rundown.
  void stop();

  // Ends without waiting for that.
  void abandon() { end(Ending::abandoned); }

  bool is_stopping() const { return is_stopping_; }
  std::optional<Ending> ending() const { return ending_; }
  uint64_t size() const { return copier_.size(); }
  bool has_readings() const { return copier_.has_readings(); }

 private:
  void start(const RecordingPlan& plan);
  void read_kernel();
  void send_stop(Milliseconds patience);
  void hang_up();
  void end(Ending ending);

  Target& target_;
  Milliseconds patience_;
  TraceCopier copier_;
  std::unique_ptr<CpuProbe> probe_;
  std::vector<uint8_t> buffer_;
  std::optional<Channel> stream_;
  std::optional<Channel> stop_channel_;
  std::optional<uint64_t> session_id_;
  Instant next_reading_;
  Instant last_heard_;
  bool is_stopping_ = false;
  std::optional<Ending> ending_;
};

}  // namespace pvanalyze::record

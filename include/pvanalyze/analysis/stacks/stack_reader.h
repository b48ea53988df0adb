// Turns a recorded stack into the frames of the program. It names the addresses, and undoes what the
// collector did to the stack, as far as the source's traits tell. Use it only after the pass.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "pvanalyze/analysis/stacks/sample_frames.h"
#include "pvanalyze/symbols/code_map.h"

namespace pvanalyze {

// What caused a stack to be taken, as far as that bears on its frames.
enum class StackCause : uint8_t {
  program_event,
  runtime_event,  // written on the program's behalf, as for an allocation or a throw
  kernel_sample,
  runtime_sample,
  stored_sample,  // by the kernel too, but unwound by `collect`
  stored_wait,    // read from outside the process
};

struct RecordedStack {
  ProcessId process{};
  std::span<const uint64_t> addresses;
  double time_ms = 0;
  StackCause cause{};
  SampleMarks marks;
};

StackCause stack_cause_of(const EventType& type);

class StackReader {
 public:
  StackReader(Dispatcher& events, CodeMap& code) : events_(events), code_(code) {}

  // During the pass. Causes that make no difference in this trace count as `program_event`.
  StackCause telling_cause_of(const EventType& type) const;

  // Innermost first, and good until the next call. A stack that the collector cut ends in
  // FunctionId::truncated.
  const std::vector<Location>& read(const RecordedStack& stack);

 private:
  bool has_event_writers() const { return events_.traits().stack_top == StackTop::native_writer; }
  bool is_cut() const;
  void read_unwound(RecordedStack stack);
  void mark_stopping_place();
  void fold_native_wait();
  void fold_event_writer();
  void fold_replaced_frames();
  bool can_cause_events(FunctionId function);

  Dispatcher& events_;
  CodeMap& code_;
  std::vector<Location> locations_;
  std::vector<std::optional<bool>> causes_events_;  // by function
  bool has_noted_replacement_ = false;
};

}  // namespace pvanalyze

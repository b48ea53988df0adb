// How a trace was collected, as far as that changes what its stacks mean. Analyzers ask these,
// and never which format they have. The defaults are those of the runtime's own collector, EventPipe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace pvanalyze {

// What lies on the stack of an event, above the code that caused it.
enum class StackTop : uint8_t {
  managed_code,   // nothing: only managed frames are recorded
  native_writer,  // the native frames of the runtime, and perhaps the kernel, that wrote the event
};

struct SourceTraits {
  StackTop stack_top = StackTop::managed_code;

  // The collector keeps this many of a stack's innermost frames. 0 if it keeps all.
  size_t stack_limit = 100;
  bool limit_counts_kernel_frames = true;  // else they come on top of the limit

  bool is_machine_wide = false;  // it records every process, whichever the user meant

  // Such as ".gcdump", if the file holds only another tool's finished results.
  std::string_view finished_kind;

  // For the warning that events were lost: who lost them, and what gives it more room.
  std::string_view recorder = "the runtime";
  std::string_view buffer_option = "the recorder's --buffersize";

  bool counts_lost_events = true;
  // The collector marks when it stopped. Else a trace ends with its last event.
  bool marks_its_end = false;

  // For hints on empty results: such a trace is recorded with the tools of Windows.
  bool is_from_windows_tracing = false;
};

}  // namespace pvanalyze

// Gives the frames of a stack that `collect` unwound. It has every native frame from the thread's start to
// the instruction, and most of those say nothing about the program.
#pragma once

#include <string_view>
#include <vector>

#include "pvanalyze/symbols/code_map.h"

namespace pvanalyze {

enum class RuntimeWork : uint8_t { none, gc, jit };

enum class SystemTime : uint8_t {
  none,
  sampled,
  estimated,  // the stack is only that of a system call of the same thread, at about that time
};

// What is known of a sample besides its stack. Each becomes a frame of its own.
struct SampleMarks {
  RuntimeWork work{};
  SystemTime system_time{};

  bool operator==(const SampleMarks&) const = default;
};

inline constexpr std::string_view gc_frame = "[GC]";
inline constexpr std::string_view jit_frame = "[JIT]";
inline constexpr std::string_view kernel_frame = "[kernel]";
inline constexpr std::string_view estimated_kernel_frame = "[kernel, estimated]";

// Both take the locations innermost first.

// Leaves out stubs, and how the thread got to its first managed method. Makes one frame of a module's unnamed
// ones.
void fold_native_frames(std::vector<Location>& locations, ProcessId process, CodeMap& code);

void add_marks(std::vector<Location>& locations, SampleMarks marks, ProcessId process, CodeMap& code);

}  // namespace pvanalyze

// The records in the rings of the kernel's sampler, as base/sample_rings.h has it write them.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "pvanalyze/base/process_code.h"
#include "pvanalyze/base/sample_rings.h"
#include "pvanalyze/symbols/elf/frame_rule.h"

namespace pvanalyze::record {

// All that is known of a stopped thread. The views are into the record.
struct ThreadState {
  uint64_t ip = 0;
  std::array<std::optional<uint64_t>, general_register_count> registers;
  Bytes stack;  // a copy, from the stack pointer up
  // Words of 8 bytes: the instruction, and the return addresses that the kernel found by the frame pointers.
  Bytes frame_chain;
};

struct PerfSample {
  uint32_t process = 0;
  uint32_t thread = 0;
  uint64_t time_ns = 0;
  uint64_t timer = 0;
  std::chrono::nanoseconds interval{};  // the timer's first one, even after a change
  bool is_in_kernel = false;
  ThreadState state;  // of the program, even then; its `ip` is 0 if the kernel could not tell
};

struct PerfMapping {
  uint32_t process = 0;
  CodeMapping mapping;
};

struct PerfThreadStart {
  uint32_t process = 0;
  uint32_t starter = 0;  // the thread that started it
};

struct PerfThreadEnd {
  uint32_t process = 0;
  uint32_t thread = 0;
};

struct PerfLoss {
  uint64_t count = 0;
};

// The first stands for a record of another kind, or a damaged one.
using PerfRecord =
    std::variant<std::monostate, PerfSample, PerfMapping, PerfThreadStart, PerfThreadEnd, PerfLoss>;

PerfRecord parse_perf_record(Bytes record);

// Each record's bytes are valid during its call. It stops at a size that makes no sense.
void for_each_record(const RingContent& content, const std::function<void(Bytes)>& visit);

}  // namespace pvanalyze::record

// Reads the frame of a managed method off its x64 code. The JIT's own tables for that are inside the runtime,
// but its prologs and epilogs have few forms. Frame pointers alone will not do: a small method has none, even
// if it makes calls, and then its caller would be skipped.
#pragma once

#include <optional>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/symbols/elf/frame_rule.h"

namespace pvanalyze::record {

// So much of a method's start holds its prolog, and so much on each side of an instruction tells an epilog.
inline constexpr size_t longest_prolog = 64;
inline constexpr size_t epilog_context = 16;

// For the instruction at `offset` in a method that begins with `code`, unless that lies in an epilog.
FrameRule rule_from_prolog(Bytes code, uint64_t offset);

// For a frame whose prolog has run, but whose frame pointer is no longer known.
FrameRule rule_from_frame_size(Bytes code);

// For the instruction with which `after` begins. Nothing unless the method has begun to take down its frame.
std::optional<FrameRule> rule_from_epilog(Bytes before, Bytes after);

// Whether the code ends with a call, so that the address after it can be a return address.
bool ends_with_call(Bytes code);

}  // namespace pvanalyze::record

// How to get from a frame of x64 code to that of its caller, at one instruction.
#pragma once

#include <cstdint>
#include <optional>

namespace pvanalyze {

// The general registers go by DWARF's numbers, from 0 to 15.
inline constexpr uint8_t general_register_count = 16;
inline constexpr uint8_t bp_register = 6;
inline constexpr uint8_t sp_register = 7;
// In place of a register: the caller's stack pointer, which DWARF calls the CFA.
inline constexpr uint8_t caller_sp = 0xFF;

struct StackPlace {
  uint8_t base = caller_sp;
  int64_t offset = 0;

  bool operator==(const StackPlace&) const = default;
};

struct FrameRule {
  // The caller's stack pointer is this address; or, with `added_to_stored`, the word there plus that.
  StackPlace frame_end{sp_register, 8};
  std::optional<int64_t> added_to_stored;

  StackPlace return_address{caller_sp, -8};
  std::optional<StackPlace> saved_bp;  // nothing if the register still has the caller's value

  bool is_root = false;
  bool is_signal_frame = false;  // Its caller was interrupted, and made no call.

  // So many bytes lie on top of the return address.
  static FrameRule by_depth(int64_t bytes) { return {.frame_end = {sp_register, bytes + 8}}; }
  static FrameRule by_frame_pointer() {
    return {.frame_end = {bp_register, 16}, .saved_bp = StackPlace{caller_sp, -16}};
  }

  bool operator==(const FrameRule&) const = default;
};

}  // namespace pvanalyze

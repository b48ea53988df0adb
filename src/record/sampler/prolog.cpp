#include "pvanalyze/record/sampler/prolog.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace pvanalyze::record {
namespace {

using namespace std::string_view_literals;

constexpr uint8_t push_opcode = 0x50;  // plus the register
constexpr uint8_t pop_opcode = 0x58;
constexpr uint8_t rbp_in_opcode = 5;
constexpr uint8_t high_register_prefix = 0x41;

enum class PrologEffect : uint8_t { none, subtracts_operand, sets_bp, plans_probe, ends_probe, begins_osr };

struct PrologInstruction {
  std::string_view opcode;
  size_t operand_size;
  PrologEffect effect;
};

constexpr auto prolog_instructions = std::to_array<PrologInstruction>({
    {"\x48\x83\xEC", 1, PrologEffect::subtracts_operand},  // sub rsp, N
    {"\x48\x81\xEC", 4, PrologEffect::subtracts_operand},
    {"\x48\x8B\xEC", 0, PrologEffect::sets_bp},      // mov rbp, rsp
    {"\x48\x8D\x2C\x24", 0, PrologEffect::sets_bp},  // lea rbp, [rsp + N]
    {"\x48\x8D\x6C\x24", 1, PrologEffect::sets_bp},
    {"\x48\x8D\xAC\x24", 4, PrologEffect::sets_bp},
    {"\x4C\x8D\x9C\x24", 4, PrologEffect::plans_probe},   // lea r11, [rsp - N], for a frame of several pages
    {"\x49\x8B\xE3", 0, PrologEffect::ends_probe},        // mov rsp, r11
    {"\x48\x8B\x45\x00"sv, 0, PrologEffect::begins_osr},  // mov rax, [rbp]
    {"\xC5\xF8\x77", 0, PrologEffect::none},              // vzeroupper
    {"\x0F\x1F\x44\x00\x00"sv, 0, PrologEffect::none},    // nop
});

// The calls that may stand between the two instructions of a probe.
constexpr auto probe_calls =
    std::to_array<PrologInstruction>({{"\xE8", 4, PrologEffect::none}, {"\xFF\x15", 4, PrologEffect::none}});

struct PrologState {
  int64_t depth = 0;                // bytes on top of the return address
  std::optional<int64_t> bp_depth;  // the depth after the caller's frame pointer was pushed
  bool has_frame_pointer = false;
  int64_t probed_size = 0;

  FrameRule rule_by_depth() const {
    FrameRule rule = FrameRule::by_depth(depth);
    if (bp_depth) rule.saved_bp = StackPlace{caller_sp, -8 - *bp_depth};
    return rule;
  }
};

// Removes a push or a pop from the start of the code, and returns whether its register is RBP.
std::optional<bool> take_stack_operation(Bytes& code, uint8_t opcode) {
  const size_t prefix = !code.empty() && code.front() == high_register_prefix ? 1 : 0;
  if (code.size() <= prefix || (code[prefix] & ~7) != opcode) return std::nullopt;
  const bool is_of_bp = prefix == 0 && code.front() == opcode + rbp_in_opcode;
  code = code.subspan(prefix + 1);
  return is_of_bp;
}

// Removes the first instruction, unless it is none of a prolog.
bool run_prolog_instruction(Bytes& code, PrologState& state) {
  if (const std::optional<bool> is_of_bp = take_stack_operation(code, push_opcode)) {
    state.depth += 8;
    if (*is_of_bp) state.bp_depth = state.depth;
    return true;
  }
  const auto find_in = [&code](std::span<const PrologInstruction> known) -> const PrologInstruction* {
    const auto found = std::find_if(known.begin(), known.end(), [&code](const PrologInstruction& candidate) {
      return as_chars(code).starts_with(candidate.opcode) &&
             code.size() >= candidate.opcode.size() + candidate.operand_size;
    });
    return found == known.end() ? nullptr : &*found;
  };
  const PrologInstruction* instruction = find_in(prolog_instructions);
  if (instruction == nullptr && state.probed_size != 0) instruction = find_in(probe_calls);
  if (instruction == nullptr) return false;

  ByteReader reader(code.subspan(instruction->opcode.size(), instruction->operand_size));
  const int64_t operand = instruction->operand_size == 1 ? reader.read<int8_t>() : reader.read<int32_t>();
  code = code.subspan(instruction->opcode.size() + instruction->operand_size);
  switch (instruction->effect) {
    case PrologEffect::subtracts_operand: state.depth += operand; break;
    case PrologEffect::plans_probe: state.probed_size = -operand; break;
    case PrologEffect::ends_probe: state.depth += std::exchange(state.probed_size, 0); break;
    // Code that replaces a running method has that method's frame pointer until it sets its own.
    case PrologEffect::begins_osr:
      if (state.depth > 0) return false;
      [[fallthrough]];
    case PrologEffect::sets_bp: state.has_frame_pointer = true; break;
    case PrologEffect::none: break;
  }
  return true;
}

// The state before the instruction at `offset`.
PrologState run_prolog(Bytes code, uint64_t offset) {
  PrologState state;
  for (Bytes rest = code; code.size() - rest.size() < offset;) {
    if (run_prolog_instruction(rest, state)) continue;
    // A method that begins by saving the frame pointer sets it too.
    state.has_frame_pointer = state.has_frame_pointer || state.bp_depth == 8;
    break;
  }
  return state;
}

bool begins_with_jump(Bytes code) {
  if (!code.empty() && (code.front() & 0xF0) == 0x40) code = code.subspan(1);  // a prefix
  return (!code.empty() && code.front() == 0xE9) ||
         (code.size() > 1 && code[0] == 0xFF && (code[1] & 0x38) == 0x20);
}

bool ends_with_release_of_frame(Bytes code) {
  const bool ends_with_pop = !code.empty() && (code.back() & ~7) == pop_opcode;
  return ends_with_pop ||
         (code.size() >= 4 && as_chars(code.last(4)).starts_with("\x48\x83\xC4"));  // add rsp, N
}

}  // namespace

FrameRule rule_from_prolog(Bytes code, uint64_t offset) {
  const PrologState state = run_prolog(code, offset);
  return state.has_frame_pointer ? FrameRule::by_frame_pointer() : state.rule_by_depth();
}

FrameRule rule_from_frame_size(Bytes code) {
  return run_prolog(code, UINT64_MAX).rule_by_depth();
}

// An epilog ends with a return, or with a jump to another method.
std::optional<FrameRule> rule_from_epilog(Bytes before, Bytes after) {
  constexpr uint8_t return_opcode = 0xC3;
  int64_t depth = 0;
  std::optional<int64_t> bp_offset;
  for (; const std::optional<bool> is_of_bp = take_stack_operation(after, pop_opcode); depth += 8) {
    if (*is_of_bp) bp_offset = depth;
  }
  const bool returns = !after.empty() && after.front() == return_opcode;
  if (!returns && !(begins_with_jump(after) && (depth > 0 || ends_with_release_of_frame(before))))
    return std::nullopt;
  FrameRule rule = FrameRule::by_depth(depth);
  if (bp_offset) rule.saved_bp = StackPlace{sp_register, *bp_offset};
  return rule;
}

bool ends_with_call(Bytes code) {
  constexpr size_t direct_call_size = 5;
  if (code.size() >= direct_call_size && code.last(direct_call_size).front() == 0xE8) return true;
  constexpr std::array<size_t, 5> indirect_call_sizes{2, 3, 4, 6, 7};
  return std::any_of(indirect_call_sizes.begin(), indirect_call_sizes.end(), [code](size_t size) {
    return code.size() >= size && code.last(size)[0] == 0xFF && (code.last(size)[1] & 0x38) == 0x10;
  });
}

}  // namespace pvanalyze::record

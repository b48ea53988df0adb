#include "pvanalyze/listings/disassembler.h"

#include <Zydis/Zydis.h>
#include <fmt/format.h>

#include <array>

namespace pvanalyze {
namespace {

struct Decoded {
  ZydisDecodedInstruction instruction;
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;

  // Of a relative jump, or of memory that is given relative to the instruction.
  std::optional<uint64_t> address_in(size_t operand, uint64_t own_address) const {
    ZyanU64 address = 0;
    const bool is_known =
        ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction, &operands.at(operand), own_address, &address));
    return is_known ? std::optional<uint64_t>(address) : std::nullopt;
  }

  bool is_branch() const { return instruction.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE; }
};

// An address that is too far for the call itself is put into a register just before it.
std::optional<uint64_t> constant_loaded_by(const std::optional<Decoded>& decoded, ZydisRegister target) {
  if (!decoded || decoded->instruction.mnemonic != ZYDIS_MNEMONIC_MOV) return std::nullopt;
  const auto& operands = decoded->operands;
  const bool loads_it = operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER && operands[0].reg.value == target &&
                        operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
  return loads_it ? std::optional<uint64_t>(operands[1].imm.value.u) : std::nullopt;
}

std::optional<BranchTarget> destination_of(const Decoded& branch, uint64_t address,
                                           const std::optional<Decoded>& previous) {
  const ZydisDecodedOperand& operand = branch.operands[0];
  const bool is_indirect = operand.type == ZYDIS_OPERAND_TYPE_MEMORY;
  std::optional<uint64_t> target = branch.address_in(0, address);
  if (!target && operand.type == ZYDIS_OPERAND_TYPE_REGISTER)
    target = constant_loaded_by(previous, operand.reg.value);
  if (!target && is_indirect && operand.mem.index == ZYDIS_REGISTER_NONE && operand.mem.disp.value == 0)
    target = constant_loaded_by(previous, operand.mem.base);
  return target ? std::optional(BranchTarget{*target, is_indirect}) : std::nullopt;
}

class Disassembler {
 public:
  Disassembler() {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&formatter_, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter_, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, 4);
  }

  std::optional<Decoded> decode(Bytes code) const {
    Decoded decoded{};
    const ZyanStatus status = ZydisDecoderDecodeFull(&decoder_, code.data(), code.size(),
                                                     &decoded.instruction, decoded.operands.data());
    return ZYAN_SUCCESS(status) ? std::optional(decoded) : std::nullopt;
  }

  std::string text_of(const Decoded& decoded, uint64_t address) const {
    std::array<char, 256> text{};
    ZydisFormatterFormatInstruction(&formatter_, &decoded.instruction, decoded.operands.data(),
                                    decoded.instruction.operand_count_visible, text.data(), text.size(),
                                    address, nullptr);
    return text.data();
  }

 private:
  ZydisDecoder decoder_{};
  ZydisFormatter formatter_{};
};

}  // namespace

std::vector<MachineInstruction> disassemble(Bytes code, uint64_t address) {
  const Disassembler disassembler;
  std::vector<MachineInstruction> instructions;
  std::optional<Decoded> previous;
  for (uint32_t offset = 0; offset < code.size(); offset += instructions.back().size) {
    const std::optional<Decoded> decoded = disassembler.decode(code.subspan(offset));
    if (decoded) {
      std::optional<BranchTarget> destination;
      if (decoded->is_branch()) destination = destination_of(*decoded, address + offset, previous);
      const bool stays_inside =
          destination && !destination->is_indirect && destination->address - address < code.size();
      instructions.push_back({offset, decoded->instruction.length,
                              disassembler.text_of(*decoded, stays_inside ? offset : address + offset),
                              stays_inside ? std::nullopt : destination});
    } else {
      instructions.push_back({offset, 1, fmt::format("db {:#04x}", code[offset])});
    }
    previous = decoded;
  }
  return instructions;
}

}  // namespace pvanalyze

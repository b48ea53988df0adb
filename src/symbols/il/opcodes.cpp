#include "pvanalyze/symbols/il/opcodes.h"

#include <array>

#include "pvanalyze/base/text.h"

namespace pvanalyze::il {
namespace {

// Opcodes that follow one another and have the same kind of operand.
struct OpcodeRun {
  uint16_t first_code;
  Operand operand;
  std::string_view names;
};

constexpr auto opcode_runs = std::to_array<OpcodeRun>({
    {0x00, Operand::none,
     "nop break ldarg.0 ldarg.1 ldarg.2 ldarg.3 ldloc.0 ldloc.1 ldloc.2 ldloc.3 stloc.0 stloc.1 stloc.2 "
     "stloc.3"},
    {0x0E, Operand::variable8, "ldarg.s ldarga.s starg.s ldloc.s ldloca.s stloc.s"},
    {0x14, Operand::none,
     "ldnull ldc.i4.m1 ldc.i4.0 ldc.i4.1 ldc.i4.2 ldc.i4.3 ldc.i4.4 ldc.i4.5 ldc.i4.6 ldc.i4.7 ldc.i4.8"},
    {0x1F, Operand::int8, "ldc.i4.s"},
    {0x20, Operand::int32, "ldc.i4"},
    {0x21, Operand::int64, "ldc.i8"},
    {0x22, Operand::float32, "ldc.r4"},
    {0x23, Operand::float64, "ldc.r8"},
    {0x25, Operand::none, "dup pop"},
    {0x27, Operand::token, "jmp call calli"},
    {0x2A, Operand::none, "ret"},
    {0x2B, Operand::branch8,
     "br.s brfalse.s brtrue.s beq.s bge.s bgt.s ble.s blt.s bne.un.s bge.un.s bgt.un.s ble.un.s blt.un.s"},
    {0x38, Operand::branch32, "br brfalse brtrue beq bge bgt ble blt bne.un bge.un bgt.un ble.un blt.un"},
    {0x45, Operand::branches, "switch"},
    {0x46, Operand::none,
     "ldind.i1 ldind.u1 ldind.i2 ldind.u2 ldind.i4 ldind.u4 ldind.i8 ldind.i ldind.r4 ldind.r8 ldind.ref "
     "stind.ref stind.i1 stind.i2 stind.i4 stind.i8 stind.r4 stind.r8 "
     "add sub mul div div.un rem rem.un and or xor shl shr shr.un neg not "
     "conv.i1 conv.i2 conv.i4 conv.i8 conv.r4 conv.r8 conv.u4 conv.u8"},
    {0x6F, Operand::token, "callvirt cpobj ldobj ldstr newobj castclass isinst"},
    {0x76, Operand::none, "conv.r.un"},
    {0x79, Operand::token, "unbox"},
    {0x7A, Operand::none, "throw"},
    {0x7B, Operand::token, "ldfld ldflda stfld ldsfld ldsflda stsfld stobj"},
    {0x82, Operand::none,
     "conv.ovf.i1.un conv.ovf.i2.un conv.ovf.i4.un conv.ovf.i8.un conv.ovf.u1.un conv.ovf.u2.un "
     "conv.ovf.u4.un conv.ovf.u8.un conv.ovf.i.un conv.ovf.u.un"},
    {0x8C, Operand::token, "box newarr"},
    {0x8E, Operand::none, "ldlen"},
    {0x8F, Operand::token, "ldelema"},
    {0x90, Operand::none,
     "ldelem.i1 ldelem.u1 ldelem.i2 ldelem.u2 ldelem.i4 ldelem.u4 ldelem.i8 ldelem.i ldelem.r4 ldelem.r8 "
     "ldelem.ref stelem.i stelem.i1 stelem.i2 stelem.i4 stelem.i8 stelem.r4 stelem.r8 stelem.ref"},
    {0xA3, Operand::token, "ldelem stelem unbox.any"},
    {0xB3, Operand::none,
     "conv.ovf.i1 conv.ovf.u1 conv.ovf.i2 conv.ovf.u2 conv.ovf.i4 conv.ovf.u4 conv.ovf.i8 conv.ovf.u8"},
    {0xC2, Operand::token, "refanyval"},
    {0xC3, Operand::none, "ckfinite"},
    {0xC6, Operand::token, "mkrefany"},
    {0xD0, Operand::token, "ldtoken"},
    {0xD1, Operand::none,
     "conv.u2 conv.u1 conv.i conv.ovf.i conv.ovf.u add.ovf add.ovf.un mul.ovf mul.ovf.un sub.ovf sub.ovf.un "
     "endfinally"},
    {0xDD, Operand::branch32, "leave"},
    {0xDE, Operand::branch8, "leave.s"},
    {0xDF, Operand::none, "stind.i conv.u"},
    {0xFE00, Operand::none, "arglist ceq cgt cgt.un clt clt.un"},
    {0xFE06, Operand::token, "ldftn ldvirtftn"},
    {0xFE09, Operand::variable16, "ldarg ldarga starg ldloc ldloca stloc"},
    {0xFE0F, Operand::none, "localloc"},
    {0xFE11, Operand::none, "endfilter"},
    {0xFE12, Operand::int8, "unaligned."},
    {0xFE13, Operand::none, "volatile. tail."},
    {0xFE15, Operand::token, "initobj constrained."},
    {0xFE17, Operand::none, "cpblk initblk"},
    {0xFE19, Operand::int8, "no."},
    {0xFE1A, Operand::none, "rethrow"},
    {0xFE1C, Operand::token, "sizeof"},
    {0xFE1D, Operand::none, "refanytype readonly."},
});

using OpcodeTable = std::array<Opcode, 0x200>;

// The codes of two bytes follow those of one.
size_t place_of_opcode(uint16_t code) {
  return code > 0xFF ? 0x100 + (code & 0xFF) : code;
}

const OpcodeTable& opcode_table() {
  static const OpcodeTable table = [] {
    OpcodeTable opcodes;
    for (const OpcodeRun& run : opcode_runs) {
      uint16_t code = run.first_code;
      for (const std::string_view name : split(run.names, ' ')) {
        opcodes[place_of_opcode(code)] = {code, name, run.operand};
        ++code;
      }
    }
    return opcodes;
  }();
  return table;
}

}  // namespace

size_t size_of(Operand operand) {
  switch (operand) {
    case Operand::none: return 0;
    case Operand::int8:
    case Operand::variable8:
    case Operand::branch8: return 1;
    case Operand::variable16: return 2;
    case Operand::int64:
    case Operand::float64: return 8;
    default: return 4;
  }
}

const Opcode* find_opcode(uint16_t code) {
  const Opcode& opcode = opcode_table()[place_of_opcode(code)];
  return opcode.name.empty() || opcode.code != code ? nullptr : &opcode;
}

const Opcode* find_opcode(std::string_view name) {
  for (const Opcode& opcode : opcode_table()) {
    if (!name.empty() && opcode.name == name) return &opcode;
  }
  return nullptr;
}

}  // namespace pvanalyze::il

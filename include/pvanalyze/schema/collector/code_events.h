// The machine code of the hottest methods. It is written when a method becomes hot, and holds until its
// memory is used for another.
#pragma once

#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze::collector {

// A long method has several, in order.
struct MachineCode : Stored<MachineCode, 60, 2> {
  static constexpr std::string_view name = "MachineCode";

  uint64_t start = 0;   // of the method
  uint32_t offset = 0;  // of this part
  std::string bytes;    // x64 code, in hexadecimal

  void fields(auto& field) {
    field("Start", start);
    field("Offset", offset);
    field("Bytes", bytes);
  }
};

// Where a call in stored code led at that time, past any stubs of the runtime. It follows its method's code.
struct CallTarget : Stored<CallTarget, 61, 2> {
  static constexpr std::string_view name = "CallTarget";

  uint64_t start = 0;   // of the method
  uint32_t offset = 0;  // of the instruction
  uint64_t target = 0;

  void fields(auto& field) {
    field("Start", start);
    field("Offset", offset);
    field("Target", target);
  }
};

}  // namespace pvanalyze::collector

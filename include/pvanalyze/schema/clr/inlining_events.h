// The events that say which methods the JIT has inlined where. The runtime writes the first only if it was
// started with DOTNET_RichDebugInfo=1.
#pragma once

#include "pvanalyze/schema/clr/view.h"

namespace pvanalyze::clr {

// A part of a method's InlineTree. It follows the method's load event, on the same thread.
struct RichDebugInfo {
  uint64_t method_id = 0;
  uint32_t part_number = 0;
  bool is_last_part = false;
  Bytes data;

  static bool read(Bytes payload, RichDebugInfo& out) {
    constexpr uint32_t last_flag = 0x8000'0000;
    ByteReader reader(payload);
    reader.skip(sizeof(uint16_t));  // the runtime's instance
    out.method_id = reader.u64();
    reader.skip(2 * sizeof(uint64_t));  // the versions of its code and its IL
    const uint32_t part = reader.u32();
    out.part_number = part & ~last_flag;
    out.is_last_part = (part & last_flag) != 0;
    out.data = reader.bytes(reader.u32());
    return reader.ok();
  }

  static std::optional<bool (*)(Bytes, RichDebugInfo&)> reader_for(const EventType& type) {
    if (!EventKey{Provider::runtime_private, 189}.matches(type)) return std::nullopt;
    return &read;
  }
};

struct MethodDetails : View<MethodDetails, runtime(72)> {
  uint64_t method_id;
  uint64_t type_id;
  uint32_t token;

  void fields(auto& field) {
    field("MethodID", method_id);
    field("TypeID", type_id);
    field("MethodToken", token);
  }
};

// A row of BulkType.
struct TypeModule {
  uint64_t type_id;
  uint64_t module_id;

  void fields(auto& field) {
    field("TypeID", type_id);
    field("ModuleID", module_id);
  }
};

}  // namespace pvanalyze::clr

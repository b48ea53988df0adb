// Which inlined method each instruction of a compiled method comes from.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze::record {

class InlineTree {
 public:
  struct Call {
    uint64_t method_id = 0;
    uint32_t il_offset = 0;  // within that method

    bool operator==(const Call&) const = default;
  };

  struct Stretch {
    uint32_t begin = 0;  // as offsets into the method's code
    uint32_t end = 0;
    std::vector<Call> calls;  // the outermost first; empty for the method's own code
  };

  // From the data of the runtime's RichDebugInfo. Nothing if that is damaged, or no method was inlined.
  static std::optional<InlineTree> read(Bytes data, uint32_t code_size);

  Stretch stretch_at(uint32_t offset) const;

 private:
  // The first is the compiled method. Every other comes after its parent.
  struct Node {
    uint64_t method_id = 0;
    uint32_t call_offset = 0;  // in the parent's IL
    uint32_t parent = 0;
  };

  struct Place {
    uint32_t native_offset = 0;
    uint32_t node = 0;
    uint32_t il_offset = 0;
  };

  std::vector<Node> nodes_;
  std::vector<Place> places_;  // by native offset
  uint32_t code_size_ = 0;
};

}  // namespace pvanalyze::record

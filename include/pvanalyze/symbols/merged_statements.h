// Tells apart the statements whose machine code the JIT has put under one IL offset.
//
// When it optimises, it loses the offset of many a statement that begins with an inlined getter, and that
// code then seems to be of the statement before. It also moves the value of a variable that is used once into
// the statement after. So the code at an offset is that of its own piece, or of any neighbour that has no
// offset. A call is told by its target, and any other instruction by which line has the most work.
#pragma once

#include <optional>
#include <set>
#include <string_view>

#include "pvanalyze/symbols/il_maps.h"
#include "pvanalyze/symbols/method_lines.h"

namespace pvanalyze {

struct MappedInstruction {
  uint32_t il_offset = 0;  // as the JIT's map has it
  bool is_call = false;
  std::string_view callee;  // the name of the method that it calls or was inlined from, if that is known
};

// IL offsets.
struct StatementChoice {
  uint32_t likeliest = 0;
  std::optional<uint32_t> rival;  // of another line, which is not much less likely
};

// `mapped` are all the offsets in the map of that compilation.
StatementChoice choose_statement(const MethodLines& method, const std::set<uint32_t>& mapped,
                                 const MappedInstruction& instruction);

// The same for code that has no offset, and that the JIT has moved out of the order of the IL. It goes on
// from the code before it, or leads to the code after it. Nothing if no statement fits.
std::optional<StatementChoice> choose_statement_between(const MethodLines& method,
                                                        const std::set<uint32_t>& mapped,
                                                        const IlNeighbours& neighbours,
                                                        std::string_view callee);

}  // namespace pvanalyze

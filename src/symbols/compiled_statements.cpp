#include "pvanalyze/symbols/compiled_statements.h"

#include <algorithm>

namespace pvanalyze {

std::optional<StatementChoice> CompiledStatements::find(uint32_t native_offset, AddressKind kind,
                                                        std::string_view callee) const {
  // The instruction after a call may begin the next statement, and so may the one after a slow instruction.
  const bool is_return = kind == AddressKind::return_address;
  const bool is_sample = kind == AddressKind::interrupted && callee.empty();
  if (native_offset > 0 && (is_return || (is_sample && is_reached_only_from_before(native_offset))))
    --native_offset;

  if (const std::optional<IlRange> range = maps_.il_range(body_, native_offset)) {
    const bool spans_mapped_code = mapped_.upper_bound(range->first) != mapped_.upper_bound(range->last);
    // Code that has no offset of its own is that of an inlined call.
    if (is_one_line(*range) || (!method_.pieces().empty() && !spans_mapped_code))
      return choose_statement(method_, mapped_,
                              {range->first, is_return || range->first != range->last, callee});
  }
  const std::optional<IlNeighbours> neighbours = maps_.neighbours(body_, native_offset);
  return neighbours ? choose_statement_between(method_, mapped_, *neighbours, callee) : std::nullopt;
}

// Whether a statement begins there to which nothing jumps.
bool CompiledStatements::is_reached_only_from_before(uint32_t native_offset) const {
  const std::optional<IlRange> here = maps_.il_range(body_, native_offset);
  const std::optional<IlRange> before = maps_.il_range(body_, native_offset - 1);
  const il::CodePieces& pieces = method_.pieces();
  if (!here || !before || before->last >= here->first || !pieces.contains(here->first)) return false;
  const auto begun = pieces.find(here->first);
  if (mapped_.upper_bound(before->last) != mapped_.lower_bound(here->first) || begun == pieces.begin())
    return false;
  return std::all_of(pieces.begin(), pieces.end(), [&](const auto& piece) {
    const std::vector<uint32_t>& next = piece.second.next;
    return piece.first == std::prev(begun)->first ? next == std::vector{here->first}
                                                  : std::count(next.begin(), next.end(), here->first) == 0;
  });
}

bool CompiledStatements::is_one_line(const IlRange& range) const {
  const std::optional<MethodLines::Statement> first = method_.at(range.first);
  const std::optional<MethodLines::Statement> last = method_.at(range.last);
  return first && last && first->line == last->line;
}

}  // namespace pvanalyze

#include "pvanalyze/symbols/merged_statements.h"

#include <algorithm>
#include <vector>

namespace pvanalyze {
namespace {

using PieceAt = il::CodePieces::const_iterator;

constexpr size_t most_merged_pieces = 32;

// The pieces whose code may lie under one offset. The first is that of the offset itself.
class MergedPieces {
 public:
  MergedPieces(const il::CodePieces& pieces, const std::set<uint32_t>& mapped,
               const MappedInstruction& instruction)
      : pieces_(pieces), mapped_(mapped), found_{std::prev(pieces.upper_bound(instruction.il_offset))} {
    const PieceAt own = found_.front();
    if (!has_offset_from(instruction.il_offset + 1, own)) add_later_ones(instruction.is_call);
    if (*mapped.lower_bound(own->first) == instruction.il_offset) add_earlier_ones();
  }

  const std::vector<PieceAt>& all() const { return found_; }

 private:
  bool has_offset_from(uint32_t offset, PieceAt piece) const {
    const auto entry = mapped_.lower_bound(offset);
    return entry != mapped_.end() && (std::next(piece) == pieces_.end() || *entry < std::next(piece)->first);
  }

  bool add_if_lost(PieceAt piece) {
    const bool is_new =
        found_.size() < most_merged_pieces && std::count(found_.begin(), found_.end(), piece) == 0;
    if (!is_new || has_offset_from(piece->first, piece)) return false;
    found_.push_back(piece);
    return true;
  }

  // Work that depends on a condition may hardly ever be done, unless it is a loop's. A call shows that it
  // was.
  void add_later_ones(bool is_call) {
    for (size_t done = 0; done < found_.size();) {
      const auto& [offset, piece] = *found_[done++];
      for (const uint32_t next : piece.next) {
        const auto later = pieces_.find(next);
        if (later != pieces_.end() && (is_call || piece.next.size() == 1 || next <= offset))
          add_if_lost(later);
      }
    }
  }

  void add_earlier_ones() {
    for (PieceAt piece = found_.front(); piece != pieces_.begin();) {
      if (!(--piece)->second.ends_in_store || !add_if_lost(piece)) return;
    }
  }

  const il::CodePieces& pieces_;
  const std::set<uint32_t>& mapped_;
  std::vector<PieceAt> found_;
};

// How well a line explains a call.
enum class CallFit : uint8_t { no_call, accessor, other_name, same_name };

// The accessors of a `foreach` have their own names where they are called at all.
CallFit fit_of(std::string_view call, std::string_view callee) {
  if (call == callee) return CallFit::same_name;
  if (call == "MoveNext" || call == "get_Current") return CallFit::no_call;
  return il::is_accessor(call) ? CallFit::accessor : CallFit::other_name;
}

struct MergedLine {
  SourceLine line;
  uint32_t il_offset = 0;
  uint64_t work = 0;
  CallFit fit = CallFit::no_call;
};

std::vector<MergedLine> merged_lines(const MethodLines& method, const std::set<uint32_t>& mapped,
                                     const MappedInstruction& instruction) {
  const std::string callee = il::call_name(instruction.callee);
  const MergedPieces pieces(method.pieces(), mapped, instruction);
  std::vector<MergedLine> lines;
  for (const PieceAt piece : pieces.all()) {
    const std::optional<MethodLines::Statement> statement = method.at(piece->first);
    if (!statement) continue;
    auto line = std::find_if(lines.begin(), lines.end(),
                             [&](const MergedLine& known) { return known.line == statement->line; });
    if (line == lines.end()) line = lines.insert(line, {statement->line, piece->first});
    line->work += piece->second.work;
    for (const std::string& call : piece->second.calls) line->fit = std::max(line->fit, fit_of(call, callee));
  }
  return lines;
}

// Under another name than the IL's, the call is one of an inlined method, of a delegate, or of the runtime.
StatementChoice choose_by_call(std::vector<MergedLine> lines) {
  std::stable_sort(lines.begin(), lines.end(),
                   [](const MergedLine& a, const MergedLine& b) { return a.fit > b.fit; });
  const CallFit least_rival = lines[0].fit == CallFit::same_name ? CallFit::same_name : CallFit::accessor;
  return {lines[0].il_offset, lines[1].fit >= least_rival ? std::optional(lines[1].il_offset) : std::nullopt};
}

// An inlined method can have any amount of work, so the offset's own line stays first if it may have one.
StatementChoice choose_by_work(std::vector<MergedLine> lines) {
  std::stable_sort(lines.begin() + (lines[0].fit >= CallFit::other_name ? 1 : 0), lines.end(),
                   [](const MergedLine& a, const MergedLine& b) { return a.work > b.work; });
  return {lines[0].il_offset,
          2 * lines[1].work > lines[0].work ? std::optional(lines[1].il_offset) : std::nullopt};
}

}  // namespace

StatementChoice choose_statement(const MethodLines& method, const std::set<uint32_t>& mapped,
                                 const MappedInstruction& instruction) {
  if (!method.pieces().contains(0) || !mapped.contains(instruction.il_offset)) return {instruction.il_offset};
  std::vector<MergedLine> lines = merged_lines(method, mapped, instruction);
  const CallFit telling_fit = instruction.is_call ? CallFit::accessor : CallFit::same_name;
  const auto tells = [telling_fit](const MergedLine& line) { return line.fit >= telling_fit; };
  if (lines.size() > 1 && std::any_of(lines.begin(), lines.end(), tells)) return choose_by_call(lines);
  // A call that no line has is one of the runtime, as for a cast.
  if (instruction.is_call) lines = merged_lines(method, mapped, {instruction.il_offset});
  return lines.size() > 1 ? choose_by_work(lines) : StatementChoice{instruction.il_offset};
}

}  // namespace pvanalyze

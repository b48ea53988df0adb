#include "pvanalyze/symbols/merged_statements.h"

#include <algorithm>
#include <vector>

namespace pvanalyze {
namespace {

using PieceAt = il::CodePieces::const_iterator;

constexpr size_t most_candidates = 32;

bool makes_call(const il::CodePiece& piece, std::string_view callee) {
  return std::find(piece.calls.begin(), piece.calls.end(), callee) != piece.calls.end();
}

bool leads_to(const il::CodePiece& piece, uint32_t offset) {
  return std::find(piece.next.begin(), piece.next.end(), offset) != piece.next.end();
}

// Gathers the pieces that some code may be of, the likelier ones first.
class Candidates {
 public:
  Candidates(const il::CodePieces& pieces, const std::set<uint32_t>& mapped)
      : pieces_(pieces), mapped_(mapped) {}

  // The piece of that offset, and those that may have been merged with it.
  void add_merged_at(const MappedInstruction& instruction) {
    const auto own = std::prev(pieces_.upper_bound(instruction.il_offset));
    const size_t first = found_.size();
    add(own);
    if (!has_offset_from(instruction.il_offset + 1, own)) add_later_ones(first, instruction.is_call);
    if (*mapped_.lower_bound(own->first) == instruction.il_offset)
      add_earlier_ones(own, il::call_name(instruction.callee));
  }

  void add_leading_to(uint32_t offset, bool only_lost) {
    if (!only_lost && !pieces_.contains(offset)) add(std::prev(pieces_.upper_bound(offset)));
    for (auto piece = pieces_.begin(); piece != pieces_.end(); ++piece) {
      if (leads_to(piece->second, offset) && (!only_lost || is_lost(piece))) add(piece);
    }
  }

  void add_callers_of(std::string_view callee) {
    for (auto piece = pieces_.begin(); piece != pieces_.end(); ++piece) {
      if (makes_call(piece->second, callee)) add(piece);
    }
  }

  const std::vector<PieceAt>& all() const { return found_; }

 private:
  bool has_offset_from(uint32_t offset, PieceAt piece) const {
    const auto entry = mapped_.lower_bound(offset);
    return entry != mapped_.end() && (std::next(piece) == pieces_.end() || *entry < std::next(piece)->first);
  }

  bool is_lost(PieceAt piece) const { return !has_offset_from(piece->first, piece); }

  bool is_loop_start(PieceAt piece) const {
    return std::any_of(piece, pieces_.end(),
                       [piece](const auto& later) { return leads_to(later.second, piece->first); });
  }

  bool add(PieceAt piece) {
    if (found_.size() >= most_candidates || std::count(found_.begin(), found_.end(), piece) > 0) return false;
    found_.push_back(piece);
    return true;
  }

  // Work that depends on a condition may hardly ever be done, unless it is a loop's. A call shows that it
  // was.
  void add_later_ones(size_t done, bool is_call) {
    while (done < found_.size()) {
      const auto& [offset, piece] = *found_[done++];
      for (const uint32_t next : piece.next) {
        const auto later = pieces_.find(next);
        if (later != pieces_.end() && is_lost(later) && (is_call || piece.next.size() == 1 || next <= offset))
          add(later);
      }
      // A loop begins with a jump over its body to its test, and the body's code may come first.
      const auto skipped = pieces_.upper_bound(offset);
      const bool jumps_on =
          piece.next.size() == 1 && skipped != pieces_.end() && piece.next[0] > skipped->first;
      if (jumps_on && is_lost(skipped) && is_loop_start(skipped)) add(skipped);
    }
  }

  // A statement that has kept its offset may still have given its last call to the next.
  void add_earlier_ones(PieceAt piece, std::string_view callee) {
    // With more work it may call the runtime, as for a cast.
    const bool lacks_the_call = !callee.empty() && piece->second.work <= 1;
    while (piece != pieces_.begin() && (--piece)->second.ends_in_store) {
      const bool has_the_call =
          makes_call(piece->second, callee) || (lacks_the_call && !piece->second.calls.empty());
      if (!(is_lost(piece) || has_the_call) || !add(piece)) return;
    }
  }

  const il::CodePieces& pieces_;
  const std::set<uint32_t>& mapped_;
  std::vector<PieceAt> found_;
};

// How well a line explains a call.
enum class CallFit : uint8_t { no_call, accessor, other_name, same_name };

// The methods of a `foreach` have their own names where they are called at all. Only an inlined
// `GetEnumerator` may call the runtime, to allocate.
CallFit fit_of(std::string_view call, std::string_view callee) {
  if (call == callee) return CallFit::same_name;
  if (call == "GetEnumerator") return callee.empty() ? CallFit::accessor : CallFit::no_call;
  if (call == "MoveNext" || call == "get_Current") return CallFit::no_call;
  return il::is_accessor(call) ? CallFit::accessor : CallFit::other_name;
}

struct MergedLine {
  SourceLine line;
  uint32_t il_offset = 0;
  uint64_t work = 0;
  CallFit fit = CallFit::no_call;
};

std::vector<MergedLine> lines_of(const MethodLines& method, const Candidates& pieces,
                                 std::string_view callee) {
  std::vector<MergedLine> lines;
  for (const auto piece : pieces.all()) {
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

std::vector<MergedLine> merged_lines(const MethodLines& method, const std::set<uint32_t>& mapped,
                                     const MappedInstruction& instruction) {
  Candidates pieces(method.pieces(), mapped);
  pieces.add_merged_at(instruction);
  return lines_of(method, pieces, il::call_name(instruction.callee));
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

// A line under a condition, whose far greater work would show no call.
std::optional<uint32_t> conditional_rival(const std::vector<MergedLine>& lines) {
  const auto rival = std::find_if(lines.begin(), lines.end(), [&lines](const MergedLine& line) {
    return line.fit < CallFit::other_name && line.work > 4 * lines.front().work;
  });
  return rival == lines.end() ? std::nullopt : std::optional(rival->il_offset);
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
  if (lines.size() > 1) return choose_by_work(lines);
  return {instruction.il_offset,
          conditional_rival(merged_lines(method, mapped, {instruction.il_offset, true}))};
}

std::optional<StatementChoice> choose_statement_between(const MethodLines& method,
                                                        const std::set<uint32_t>& mapped,
                                                        const IlNeighbours& neighbours,
                                                        std::string_view callee) {
  if (!method.pieces().contains(0)) return std::nullopt;
  const std::string call = il::call_name(callee);
  Candidates pieces(method.pieces(), mapped);
  if (neighbours.after) pieces.add_leading_to(*neighbours.after, true);
  if (neighbours.before) pieces.add_merged_at({*neighbours.before, true, callee});
  if (neighbours.after && neighbours.is_inlined) pieces.add_leading_to(*neighbours.after, false);
  pieces.add_callers_of(call);
  std::vector<MergedLine> lines = lines_of(method, pieces, call);
  const bool is_call = neighbours.is_inlined || !call.empty();
  if (is_call) std::erase_if(lines, [](const MergedLine& line) { return line.fit == CallFit::no_call; });
  if (lines.empty()) return std::nullopt;
  if (lines.size() == 1) return StatementChoice{lines[0].il_offset};
  return is_call ? choose_by_call(lines) : choose_by_work(lines);
}

}  // namespace pvanalyze

#include "pvanalyze/symbols/il/code_pieces.h"

#include <algorithm>
#include <cctype>
#include <span>

#include "pvanalyze/symbols/il/assembly.h"
#include "pvanalyze/symbols/metadata/rows.h"

namespace pvanalyze::il {
namespace {

bool is_one_of(const Instruction& instruction, std::initializer_list<std::string_view> beginnings) {
  return std::any_of(beginnings.begin(), beginnings.end(), [&](std::string_view beginning) {
    return instruction.opcode->name.starts_with(beginning);
  });
}

bool is_branch(const Instruction& instruction) {
  const Operand operand = instruction.opcode->operand;
  return operand == Operand::branch8 || operand == Operand::branch32 || operand == Operand::branches;
}

bool runs_on(const Instruction& instruction) {
  return instruction.opcode->name != "br" &&
         !is_one_of(instruction, {"br.s", "leave", "ret", "throw", "endf", "jmp"});
}

// Empty if it calls nothing.
std::string callee_of(const Instruction& instruction, const metadata::Metadata& tables) {
  if (is_one_of(instruction, {"newarr", "box", "throw", "calli"}))
    return std::string(instruction.opcode->name);
  if (!is_one_of(instruction, {"call", "newobj"})) return "";
  Token method = instruction.token();
  if (method.table == Table::method_spec) method = tables.row<metadata::MethodSpec>(method.row).method;
  return call_name(method.table == Table::member_ref ? tables.row<metadata::MemberRef>(method.row).name
                                                     : tables.row<metadata::MethodDef>(method.row).name);
}

uint32_t work_of(const Instruction& instruction, std::string_view callee) {
  if (!callee.empty()) return is_accessor(callee) ? 2 : 10;
  if (is_one_of(instruction, {"div", "rem"})) return 20;
  if (is_one_of(instruction, {"mul", "ldelem", "stelem", "castclass", "isinst"})) return 3;
  if (is_one_of(instruction, {"ldfld", "stfld", "ldind", "stind", "ldobj", "stobj"})) return 2;
  return is_one_of(instruction, {"ldloc", "stloc", "ldarg", "ldc", "conv", "dup", "pop", "nop"}) ? 0 : 1;
}

CodePiece piece_of(std::span<const Instruction> code, uint32_t end, const metadata::Metadata& tables) {
  CodePiece piece{.ends_in_store = is_one_of(code.back(), {"stloc"})};
  bool reads_variable = false;
  for (const Instruction& instruction : code) {
    const std::string callee = callee_of(instruction, tables);
    piece.work += work_of(instruction, callee);
    // With a `dup` it tests a value such as a lambda's cached delegate, and then uses it.
    reads_variable = reads_variable || is_one_of(instruction, {"ldloc", "ldarg", "ldfld", "callvirt", "dup"});
    if (!callee.empty() && std::count(piece.calls.begin(), piece.calls.end(), callee) == 0)
      piece.calls.push_back(callee);
  }
  if (runs_on(code.back())) piece.next.push_back(end);
  if (is_branch(code.back())) {
    for (const int64_t target : code.back().branch_targets())
      piece.next.push_back(static_cast<uint32_t>(target));
  }
  if (piece.next.size() > 1 && !reads_variable) piece.next.clear();
  return piece;
}

}  // namespace

CodePieces pieces_of(const Assembly& assembly, uint32_t method_token, std::set<uint32_t> statement_offsets) {
  const std::optional<Body> body = assembly.body_of(Token::of(method_token));
  if (!body || !body->damage.empty()) return {};
  std::set<uint32_t>& cuts = statement_offsets;
  for (const Instruction& instruction : body->instructions) {
    if (!is_branch(instruction)) continue;
    for (const int64_t target : instruction.branch_targets()) cuts.insert(static_cast<uint32_t>(target));
  }
  CodePieces pieces;
  const std::span<const Instruction> code = body->instructions;
  for (size_t first = 0, last = 0; last < code.size(); ++last) {
    const uint32_t end = last + 1 < code.size() ? code[last + 1].offset : body->code_size;
    if (!cuts.contains(end) && !is_branch(code[last]) && runs_on(code[last])) continue;
    pieces[code[first].offset] = piece_of(code.subspan(first, last + 1 - first), end, assembly.tables());
    first = last + 1;
  }
  return pieces;
}

std::string call_name(std::string_view method) {
  constexpr size_t longest_name = 60;
  std::string name(method.substr(method.rfind('.') + 1, longest_name));
  std::replace_if(
      name.begin(), name.end(), [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

bool is_accessor(std::string_view call) {
  return call.starts_with("get_") || call.starts_with("set_") || call == "MoveNext";
}

}  // namespace pvanalyze::il

#include "variable_names.h"

#include "pvanalyze/base/unicode.h"
#include "pvanalyze/listings/il/signature_codes.h"
#include "pvanalyze/symbols/metadata/rows.h"

namespace pvanalyze::il {

VariableNames::VariableNames(const Assembly& assembly, const pdb::PortablePdb* pdb, Token method) {
  constexpr uint32_t most_named_arguments = 256;
  const metadata::Metadata& tables = assembly.tables();
  const auto row = tables.row<metadata::MethodDef>(method.row);
  const bool has_this = (ByteReader(row.signature).u8() & signature_has_this) != 0;
  if (has_this) arguments_[0] = "this";

  // A method's parameters run up to the first of the next method. Number 0 is the result.
  const uint32_t end = tables.has({method.table, method.row + 1})
                           ? tables.row<metadata::MethodDef>(method.row + 1).first_parameter
                           : tables.row_count(Table::param) + 1;
  for (uint32_t at = row.first_parameter; at < end && at - row.first_parameter < most_named_arguments; ++at) {
    const auto parameter = tables.row<metadata::Param>(at);
    if (parameter.number > 0) arguments_[parameter.number - (has_this ? 0 : 1)] = parameter.name;
  }
  if (pdb == nullptr) return;
  for (const pdb::LocalVariable& local : pdb->local_variables(method.value()))
    locals_.emplace(local.slot, local);
}

// The names of these opcodes are ldarg, ldarga, starg, ldloc, ldloca and stloc, some with a number after
// them.
std::string VariableNames::used_by(const Instruction& instruction) const {
  const std::string_view opcode = instruction.opcode->name;
  const bool is_argument = opcode.starts_with("ldarg") || opcode.starts_with("starg");
  if (!is_argument && !opcode.starts_with("ldloc") && !opcode.starts_with("stloc")) return {};
  const Bytes operand = instruction.operand;
  const auto number = operand.empty()
                          ? static_cast<uint32_t>(opcode.back() - '0')
                          : static_cast<uint32_t>(ByteReader(operand).unsigned_of(operand.size()));
  if (is_argument) {
    const auto found = arguments_.find(number);
    return found == arguments_.end() ? "" : from_utf8(as_bytes(found->second));
  }
  for (auto [local, end] = locals_.equal_range(number); local != end; ++local) {
    if (local->second.is_in_scope_at(instruction.offset)) return from_utf8(as_bytes(local->second.name));
  }
  return {};
}

}  // namespace pvanalyze::il

#include "pvanalyze/listings/il/assembly_facts.h"

#include <fmt/ranges.h>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/listings/il/token_names.h"
#include "pvanalyze/symbols/metadata/compressed.h"
#include "pvanalyze/symbols/metadata/rows.h"

namespace pvanalyze::il {
namespace {

template <class Row>
AssemblyName assembly_name_in(const Row& row) {
  return {from_utf8(as_bytes(row.name)), fmt::format("{}", fmt::join(row.version, "."))};
}

std::string attribute_type_of(const Assembly& assembly, Token constructor) {
  const Token type = constructor.table == Table::member_ref
                         ? assembly.tables().row<metadata::MemberRef>(constructor.row).owner
                         : assembly.owner_of(constructor);
  return TokenNames(assembly).of_type(type).full();
}

void read_assembly_attribute(std::string_view type, ByteReader arguments, AssemblyFacts& facts) {
  arguments.skip(2);
  if (type == "System.Runtime.Versioning.TargetFrameworkAttribute")
    facts.framework = from_utf8(arguments.bytes(metadata::read_unsigned(arguments)));
  if (type == "System.Runtime.CompilerServices.ReferenceAssemblyAttribute")
    facts.is_reference_assembly = true;
  // It takes flags, or two booleans. In both forms the lowest bit of the second byte turns optimising off,
  // and the runtime heeds it only together with that of the first.
  constexpr uint16_t debuggable_code = 0x0101;
  if (type == "System.Diagnostics.DebuggableAttribute")
    facts.is_optimized = (arguments.u16() & debuggable_code) != debuggable_code;
}

}  // namespace

AssemblyFacts facts_of(const Assembly& assembly) {
  const metadata::Metadata& tables = assembly.tables();
  AssemblyFacts facts{.identity = assembly_name_in(tables.row<metadata::AssemblyDef>(1)),
                      .is_ready_to_run = assembly.is_ready_to_run()};
  for (const Token reference : assembly.all(Table::assembly_ref))
    facts.references.push_back(assembly_name_in(tables.row<metadata::AssemblyRef>(reference.row)));
  for (const Token attribute : assembly.all(Table::custom_attribute)) {
    const auto row = tables.row<metadata::CustomAttribute>(attribute.row);
    if (row.owner.table == Table::assembly)
      read_assembly_attribute(attribute_type_of(assembly, row.constructor), ByteReader(row.arguments), facts);
  }
  return facts;
}

// Methods with the same small body share it, so the total can be somewhat more than the file.
CodeTotals totals_of(const Assembly& assembly) {
  constexpr uint64_t most_sharing = 16;
  CodeTotals totals;
  for (const Token method : assembly.all(Table::method_def)) {
    ++totals.methods;
    const std::optional<Body> body = assembly.body_of(method);
    if (!body) continue;
    ++totals.bodies;
    totals.code_bytes += body->code_size;
    totals.instructions += body->instructions.size();
    totals.clauses += body->clauses.size();
    if (!body->damage.empty()) ++totals.damaged_bodies;
    if (totals.code_bytes + totals.clauses > most_sharing * assembly.file().size())
      throw InputError("the assembly is damaged: its methods claim far more code than its file holds");
  }
  return totals;
}

std::vector<TypeRow> contents_of(const Assembly& assembly, const std::vector<Token>& methods) {
  const TokenNames names(assembly);
  std::vector<TypeRow> types;
  for (const Token type : assembly.all(Table::type_def)) types.push_back({type, names.of_type(type)});
  for (const Token method : methods) {
    const Token owner = assembly.owner_of(method);
    if (owner.row == 0) continue;
    const std::optional<Body> body = assembly.body_of(method);
    TypeRow& type = types[owner.row - 1];
    type.methods.push_back(
        {method, names.of_method(method), body ? std::optional(body->code_size) : std::nullopt});
    type.code_bytes += type.methods.back().code_size.value_or(0);
  }
  return types;
}

}  // namespace pvanalyze::il

#include "pvanalyze/symbols/il/assembly.h"

#include <algorithm>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/symbols/metadata/rows.h"

namespace pvanalyze::il {
namespace {

// Places in the CLI header.
constexpr size_t metadata_range_at = 8;
constexpr size_t native_code_range_at = 64;

Bytes cli_header_range(const metadata::PeFile& file, size_t place) {
  ByteReader header(file.directory(metadata::Directory::cli_header));
  header.skip(place);
  return file.read_range(header);
}

metadata::PeFile headers_of_assembly(Bytes file) {
  const std::optional<metadata::PeFile> headers = metadata::PeFile::parse(file);
  if (!headers) throw InputError("it is no .NET assembly");
  return *headers;
}

TypeParameter type_parameter_with(uint32_t flags) {
  constexpr uint32_t class_constraint = 0x04;
  constexpr uint32_t struct_constraint = 0x08;
  if ((flags & class_constraint) != 0) return TypeParameter::reference_type;
  return (flags & struct_constraint) != 0 ? TypeParameter::value_type : TypeParameter::any_type;
}

}  // namespace

bool is_assembly(Bytes file) {
  const std::optional<metadata::PeFile> headers = metadata::PeFile::parse(file);
  return headers && headers->has(metadata::Directory::cli_header);
}

Assembly::Assembly(Bytes file)
    : file_(headers_of_assembly(file)), tables_(cli_header_range(file_, metadata_range_at)) {
  for (const Token type : all(Table::type_def)) {
    const auto row = tables_.row<metadata::TypeDef>(type.row);
    first_methods_.push_back(row.first_method);
    first_fields_.push_back(row.first_field);
  }
  if (!std::is_sorted(first_methods_.begin(), first_methods_.end()) ||
      !std::is_sorted(first_fields_.begin(), first_fields_.end())) {
    throw InputError("its table of types is damaged");
  }
  for (const Token nesting : all(Table::nested_class)) {
    const auto row = tables_.row<metadata::NestedClass>(nesting.row);
    outer_types_[row.inner] = row.outer;
  }
  for (const Token parameter : all(Table::generic_param)) {
    const auto row = tables_.row<metadata::GenericParam>(parameter.row);
    type_parameters_[row.owner].push_back(type_parameter_with(row.flags));
  }
}

std::string_view Assembly::name() const {
  const std::string_view name = tables_.row<metadata::AssemblyDef>(1).name;
  return name.empty() ? tables_.row<metadata::ModuleDef>(1).name : name;
}

bool Assembly::is_ready_to_run() const {
  return as_chars(cli_header_range(file_, native_code_range_at)).starts_with("RTR");
}

std::optional<PdbIdentity> Assembly::pdb_identity() const {
  ByteReader entry(file_.debug_entry(metadata::DebugEntry::code_view));
  if (as_chars(entry.bytes(4)) != "RSDS") return std::nullopt;
  return PdbIdentity{entry.read<decltype(PdbIdentity::signature)>(), entry.u32(), from_utf8(entry.utf8z())};
}

std::vector<Token> Assembly::all(Table table) const {
  std::vector<Token> tokens;
  for (uint32_t row = 1; row <= tables_.row_count(table); ++row) tokens.push_back({table, row});
  return tokens;
}

// A type's members run up to the first of the next type.
Token Assembly::owner_of(Token member) const {
  const std::vector<uint32_t>& firsts = member.table == Table::field ? first_fields_ : first_methods_;
  const auto next_type = std::upper_bound(firsts.begin(), firsts.end(), member.row);
  return {Table::type_def, static_cast<uint32_t>(next_type - firsts.begin())};
}

std::optional<Token> Assembly::outer_type_of(Token type) const {
  if (type.table == Table::type_ref) {
    const Token scope = tables_.row<metadata::TypeRef>(type.row).scope;
    return scope.table == Table::type_ref ? std::optional(scope) : std::nullopt;
  }
  const auto found = outer_types_.find(type);
  return found == outer_types_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<TypeParameter> Assembly::type_parameters_of(Token owner) const {
  const auto found = type_parameters_.find(owner);
  return found == type_parameters_.end() ? std::vector<TypeParameter>() : found->second;
}

bool Assembly::has_body(Token method) const {
  constexpr uint32_t code_kind_mask = 3;  // 0 is IL
  const auto row = tables_.row<metadata::MethodDef>(method.row);
  return row.address != 0 && (row.implementation_flags & code_kind_mask) == 0;
}

std::optional<Body> Assembly::body_of(Token method) const {
  if (!has_body(method)) return std::nullopt;
  return read_body(file_.from_address(tables_.row<metadata::MethodDef>(method.row).address));
}

}  // namespace pvanalyze::il

// An assembly's metadata, with the relations that its tables give only indirectly. The bytes are untrusted,
// and must outlive it and its views.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "pvanalyze/symbols/frame.h"
#include "pvanalyze/symbols/il/method_body.h"
#include "pvanalyze/symbols/metadata/metadata.h"
#include "pvanalyze/symbols/metadata/pe_file.h"

namespace pvanalyze::il {

using metadata::Table;
using metadata::Token;

// False for native code, and for what is no PE file.
bool is_assembly(Bytes file);

// What its constraint allows.
enum class TypeParameter : uint8_t { any_type, reference_type, value_type };

class Assembly {
 public:
  // Throws InputError with the reason.
  explicit Assembly(Bytes file);

  const metadata::PeFile& file() const { return file_; }
  const metadata::Metadata& tables() const { return tables_; }

  std::string_view name() const;
  bool is_ready_to_run() const;
  std::optional<PdbIdentity> pdb_identity() const;

  std::vector<Token> all(Table table) const;

  // The type that defines a method or a field.
  Token owner_of(Token member) const;
  // Nothing unless the type is nested.
  std::optional<Token> outer_type_of(Token type) const;
  // Of a type or a method. A nested type repeats those of the types around it.
  std::vector<TypeParameter> type_parameters_of(Token owner) const;

  bool has_body(Token method) const;
  // Nothing for a method that is abstract, or implemented elsewhere.
  std::optional<Body> body_of(Token method) const;

 private:
  metadata::PeFile file_;
  metadata::Metadata tables_;
  std::vector<uint32_t> first_methods_;  // of each type
  std::vector<uint32_t> first_fields_;
  std::map<Token, Token> outer_types_;
  std::map<Token, std::vector<TypeParameter>> type_parameters_;
};

}  // namespace pvanalyze::il

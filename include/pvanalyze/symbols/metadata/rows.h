// The rows of the tables that are read, for `Metadata::row`. Each names its table's columns in their order,
// up to the last that is needed. Names are as stored, and may not be valid UTF-8.
#pragma once

#include "pvanalyze/symbols/metadata/metadata.h"

namespace pvanalyze::metadata {

struct ModuleDef {
  static constexpr Table table = Table::module;
  uint32_t generation;
  std::string_view name;
  Guid id;  // differs for each build

  void columns(auto read) { read(generation, name, id); }
};

struct TypeRef {
  static constexpr Table table = Table::type_ref;
  Token scope;  // its assembly, or the type around it
  std::string_view name;
  std::string_view name_space;

  void columns(auto read) { read(scope, name, name_space); }
};

struct TypeDef {
  static constexpr Table table = Table::type_def;
  uint32_t flags;
  std::string_view name;
  std::string_view name_space;
  Token base;
  uint32_t first_field;
  uint32_t first_method;

  void columns(auto read) { read(flags, name, name_space, base, first_field, first_method); }
};

struct Field {
  static constexpr Table table = Table::field;
  uint32_t flags;
  std::string_view name;
  Bytes signature;

  void columns(auto read) { read(flags, name, signature); }
};

struct MethodDef {
  static constexpr Table table = Table::method_def;
  uint32_t address;  // of its body, in the loaded image
  uint32_t implementation_flags;
  uint32_t flags;
  std::string_view name;
  Bytes signature;
  uint32_t first_parameter;

  void columns(auto read) { read(address, implementation_flags, flags, name, signature, first_parameter); }
};

struct Param {
  static constexpr Table table = Table::param;
  uint32_t flags;
  uint32_t number;
  std::string_view name;

  void columns(auto read) { read(flags, number, name); }
};

struct MemberRef {
  static constexpr Table table = Table::member_ref;
  Token owner;
  std::string_view name;
  Bytes signature;

  void columns(auto read) { read(owner, name, signature); }
};

struct CustomAttribute {
  static constexpr Table table = Table::custom_attribute;
  Token owner;
  Token constructor;
  Bytes arguments;

  void columns(auto read) { read(owner, constructor, arguments); }
};

struct StandAloneSig {
  static constexpr Table table = Table::stand_alone_sig;
  Bytes signature;

  void columns(auto read) { read(signature); }
};

struct TypeSpec {
  static constexpr Table table = Table::type_spec;
  Bytes signature;

  void columns(auto read) { read(signature); }
};

struct AssemblyDef {
  static constexpr Table table = Table::assembly;
  uint32_t hash_algorithm;
  std::array<uint32_t, 4> version;
  uint32_t flags;
  Bytes public_key;
  std::string_view name;

  void columns(auto read) {
    read(hash_algorithm, version[0], version[1], version[2], version[3], flags, public_key, name);
  }
};

struct AssemblyRef {
  static constexpr Table table = Table::assembly_ref;
  std::array<uint32_t, 4> version;
  uint32_t flags;
  Bytes public_key;
  std::string_view name;

  void columns(auto read) { read(version[0], version[1], version[2], version[3], flags, public_key, name); }
};

struct NestedClass {
  static constexpr Table table = Table::nested_class;
  Token inner;
  Token outer;

  void columns(auto read) { read(inner, outer); }
};

struct GenericParam {
  static constexpr Table table = Table::generic_param;
  uint32_t number;
  uint32_t flags;
  Token owner;

  void columns(auto read) { read(number, flags, owner); }
};

struct MethodSpec {
  static constexpr Table table = Table::method_spec;
  Token method;
  Bytes type_arguments;

  void columns(auto read) { read(method, type_arguments); }
};

// The tables of a PDB.

struct Document {
  static constexpr Table table = Table::document;
  Bytes path;  // a separator, and then the blobs of its parts
  Guid hash_algorithm;
  Bytes hash;

  void columns(auto read) { read(path, hash_algorithm, hash); }
};

// It has the same row number as its method.
struct MethodDebugInformation {
  static constexpr Table table = Table::method_debug_information;
  uint32_t document;  // 0 if the method lies in several
  Bytes sequence_points;

  void columns(auto read) { read(document, sequence_points); }
};

// Sorted by method.
struct LocalScope {
  static constexpr Table table = Table::local_scope;
  uint32_t method;
  uint32_t imports;
  uint32_t first_variable;
  uint32_t first_constant;
  uint32_t il_offset;
  uint32_t il_length;

  void columns(auto read) { read(method, imports, first_variable, first_constant, il_offset, il_length); }
};

struct LocalVariable {
  static constexpr Table table = Table::local_variable;
  uint32_t flags;
  uint32_t slot;
  std::string_view name;

  void columns(auto read) { read(flags, slot, name); }
};

struct CustomDebugInformation {
  static constexpr Table table = Table::custom_debug_information;
  Token owner;
  Guid kind;
  Bytes value;

  void columns(auto read) { read(owner, kind, value); }
};

}  // namespace pvanalyze::metadata

// How metadata refers to its own parts: by a table and a row.
#pragma once

#include <compare>
#include <cstdint>

namespace pvanalyze::metadata {

// In the order of their numbers. ECMA-335 defines them in II.22, and the portable PDB format those from 0x30.
enum class Table : uint8_t {
  module,
  type_ref,
  type_def,
  field_ptr,
  field,
  method_ptr,
  method_def,
  param_ptr,
  param,
  interface_impl,
  member_ref,
  constant,
  custom_attribute,
  field_marshal,
  decl_security,
  class_layout,
  field_layout,
  stand_alone_sig,
  event_map,
  event_ptr,
  event,
  property_map,
  property_ptr,
  property,
  method_semantics,
  method_impl,
  module_ref,
  type_spec,
  impl_map,
  field_rva,
  enc_log,
  enc_map,
  assembly,
  assembly_processor,
  assembly_os,
  assembly_ref,
  assembly_ref_processor,
  assembly_ref_os,
  file,
  exported_type,
  manifest_resource,
  nested_class,
  generic_param,
  method_spec,
  generic_param_constraint,

  document = 0x30,
  method_debug_information,
  local_scope,
  local_variable,
  local_constant,
  import_scope,
  state_machine_method,
  custom_debug_information,

  none = 0x3F,
  user_string = 0x70,  // no table: the "row" of such a token is an offset into the heap of string literals
};

struct Token {
  Table table = Table::none;
  uint32_t row = 0;  // from 1

  // As instructions and traces hold it.
  static constexpr Token of(uint32_t value) { return {static_cast<Table>(value >> 24), value & 0xFFFFFF}; }
  constexpr uint32_t value() const { return static_cast<uint32_t>(table) << 24 | row; }

  bool operator==(const Token&) const = default;
  bool operator<(const Token& other) const { return value() < other.value(); }
};

}  // namespace pvanalyze::metadata

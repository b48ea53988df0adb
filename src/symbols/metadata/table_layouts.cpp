#include "table_layouts.h"

#include <map>

namespace pvanalyze::metadata {
namespace {

std::map<Table, std::vector<ColumnKind>> make_table_layouts() {
  using enum Table;
  using Content = ColumnKind::Content;
  const ColumnKind u16{Content::two_bytes};
  const ColumnKind u32{Content::four_bytes};
  const ColumnKind name{Content::name};
  const ColumnKind guid{Content::guid};
  const ColumnKind blob{Content::blob};
  const auto row_of = [](auto... tables) { return ColumnKind{Content::row, {tables...}}; };

  const ColumnKind type = row_of(type_def, type_ref, type_spec);
  const ColumnKind method = row_of(method_def, member_ref);
  const ColumnKind implementation = row_of(file, assembly_ref, exported_type);
  const ColumnKind attribute_owner =
      row_of(method_def, field, type_ref, type_def, param, interface_impl, member_ref, module, decl_security,
             property, event, stand_alone_sig, module_ref, type_spec, assembly, assembly_ref, file,
             exported_type, manifest_resource, generic_param, generic_param_constraint, method_spec);
  ColumnKind debug_owner = attribute_owner;
  debug_owner.tables.insert(debug_owner.tables.end(),
                            {document, local_scope, local_variable, local_constant, import_scope});

  return {
      {module, {u16, name, guid, guid, guid}},
      {type_ref, {row_of(module, module_ref, assembly_ref, type_ref), name, name}},
      {type_def, {u32, name, name, type, row_of(field), row_of(method_def)}},
      {field_ptr, {row_of(field)}},
      {field, {u16, name, blob}},
      {method_ptr, {row_of(method_def)}},
      {method_def, {u32, u16, u16, name, blob, row_of(param)}},
      {param_ptr, {row_of(param)}},
      {param, {u16, u16, name}},
      {interface_impl, {row_of(type_def), type}},
      {member_ref, {row_of(type_def, type_ref, module_ref, method_def, type_spec), name, blob}},
      {constant, {u16, row_of(field, param, property), blob}},
      {custom_attribute, {attribute_owner, row_of(none, none, method_def, member_ref, none), blob}},
      {field_marshal, {row_of(field, param), blob}},
      {decl_security, {u16, row_of(type_def, method_def, assembly), blob}},
      {class_layout, {u16, u32, row_of(type_def)}},
      {field_layout, {u32, row_of(field)}},
      {stand_alone_sig, {blob}},
      {event_map, {row_of(type_def), row_of(event)}},
      {event_ptr, {row_of(event)}},
      {event, {u16, name, type}},
      {property_map, {row_of(type_def), row_of(property)}},
      {property_ptr, {row_of(property)}},
      {property, {u16, name, blob}},
      {method_semantics, {u16, row_of(method_def), row_of(event, property)}},
      {method_impl, {row_of(type_def), method, method}},
      {module_ref, {name}},
      {type_spec, {blob}},
      {impl_map, {u16, row_of(field, method_def), name, row_of(module_ref)}},
      {field_rva, {u32, row_of(field)}},
      {enc_log, {u32, u32}},
      {enc_map, {u32}},
      {assembly, {u32, u16, u16, u16, u16, u32, blob, name, name}},
      {assembly_processor, {u32}},
      {assembly_os, {u32, u32, u32}},
      {assembly_ref, {u16, u16, u16, u16, u32, blob, name, name, blob}},
      {assembly_ref_processor, {u32, row_of(assembly_ref)}},
      {assembly_ref_os, {u32, u32, u32, row_of(assembly_ref)}},
      {file, {u32, name, blob}},
      {exported_type, {u32, u32, name, name, implementation}},
      {manifest_resource, {u32, u32, name, implementation}},
      {nested_class, {row_of(type_def), row_of(type_def)}},
      {generic_param, {u16, u16, row_of(type_def, method_def), name}},
      {method_spec, {method, blob}},
      {generic_param_constraint, {row_of(generic_param), type}},

      {document, {blob, guid, blob, guid}},
      {method_debug_information, {row_of(document), blob}},
      {local_scope,
       {row_of(method_def), row_of(import_scope), row_of(local_variable), row_of(local_constant), u32, u32}},
      {local_variable, {u16, u16, name}},
      {local_constant, {name, blob}},
      {import_scope, {row_of(import_scope), blob}},
      {state_machine_method, {row_of(method_def), row_of(method_def)}},
      {custom_debug_information, {debug_owner, guid, blob}},
  };
}

}  // namespace

std::span<const ColumnKind> columns_of(Table table) {
  static const auto layouts = make_table_layouts();
  const auto found = layouts.find(table);
  return found == layouts.end() ? std::span<const ColumnKind>() : found->second;
}

}  // namespace pvanalyze::metadata

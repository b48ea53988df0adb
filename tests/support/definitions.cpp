#include "support/definitions.h"

#include <algorithm>

namespace pvanalyze::test {
namespace {

using FieldSpecs = std::vector<FieldSpec>;

uint8_t code_of(const FieldSpec& field) {
  return static_cast<uint8_t>(field.code);
}

bool has_array(const FieldSpecs& fields) {
  return std::any_of(fields.begin(), fields.end(), [](const FieldSpec& field) {
    return field.code == Code::array || has_array(field.members);
  });
}

Payload first_form(const FieldSpecs& fields) {
  Payload list = Payload().u32(fields.size());
  for (const FieldSpec& field : fields) {
    list.u32(code_of(field));
    if (field.code == Code::structure) list.raw(first_form(field.members));
    list.text(field.name);
  }
  return list;
}

Payload second_form(const FieldSpecs& fields) {
  Payload list = Payload().u32(fields.size());
  for (const FieldSpec& field : fields) {
    Payload entry = Payload().text(field.name);
    const FieldSpec* type = &field;
    for (; type->code == Code::array; type = &type->members.front()) entry.u32(code_of(*type));
    entry.u32(code_of(*type));
    if (type->code == Code::structure) entry.raw(second_form(type->members));
    list.u32(entry.size() + 4).raw(entry);
  }
  return list;
}

Payload v6_fields(const FieldSpecs& fields);

Payload v6_type(const FieldSpec& field) {
  Payload type = Payload().u8(code_of(field));
  if (field.code == Code::structure) return type.raw(v6_fields(field.members));
  if (!field.members.empty()) type.raw(v6_type(field.members.front()));
  if (field.code == Code::fixed_array) type.u16(field.count);
  return type;
}

Payload v6_fields(const FieldSpecs& fields) {
  Payload list = Payload().u16(fields.size());
  for (const FieldSpec& field : fields) list.sized16(Payload().v6_text(field.name).raw(v6_type(field)));
  return list;
}

constexpr uint32_t informational_level = 4;

}  // namespace

Payload v4_definition(uint32_t metadata_id, const TypeSpec& type) {
  Payload definition = Payload().u32(metadata_id).text(type.provider).u32(type.id).text(type.name);
  definition.u64(0).u32(type.version.value_or(0)).u32(informational_level);
  definition.raw(first_form(has_array(type.fields) ? FieldSpecs() : type.fields));
  if (type.opcode) definition.u32(1).u8(1).u8(*type.opcode);
  if (has_array(type.fields)) {
    const Payload fields = second_form(type.fields);
    definition.u32(fields.size()).u8(2).raw(fields);
  }
  return definition;
}

Payload v6_definition(uint32_t metadata_id, const TypeSpec& type) {
  Payload options = Payload().u8(8).u8(informational_level);
  if (type.opcode) options.u8(1).u8(*type.opcode);
  if (type.version) options.u8(9).u8(*type.version);
  Payload row = Payload().varuint(metadata_id).v6_text(type.provider).varuint(type.id).v6_text(type.name);
  return row.raw(v6_fields(type.fields)).sized16(options);
}

}  // namespace pvanalyze::test

#include "pvanalyze/sources/nettrace/metadata.h"

#include <array>

#include "pvanalyze/base/limits.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze::nettrace {
namespace {

enum TypeCode : uint8_t {
  structure_code = 1,
  array_code = 19,
  fixed_array_code = 22,
  relative_array_code = 24,
  absolute_array_code = 25,
};

struct Scalar {
  uint32_t code;
  FieldType type;
  uint8_t width;
};

constexpr auto scalars = std::to_array<Scalar>({
    {3, FieldType::loose_boolean, 0},   {4, FieldType::utf16_unit, 2},
    {5, FieldType::signed_integer, 1},  {6, FieldType::loose_byte, 0},
    {7, FieldType::signed_integer, 2},  {8, FieldType::unsigned_integer, 2},
    {9, FieldType::signed_integer, 4},  {10, FieldType::unsigned_integer, 4},
    {11, FieldType::signed_integer, 8}, {12, FieldType::unsigned_integer, 8},
    {13, FieldType::real, 4},           {14, FieldType::real, 8},
    {15, FieldType::real, 8},  // declared as a decimal, but written as a double
    {16, FieldType::date, 0},           {17, FieldType::guid, 16},
    {18, FieldType::utf16z, 0},         {20, FieldType::varint, 0},
    {21, FieldType::varuint, 0},        {23, FieldType::utf8_unit, 1},
    {26, FieldType::boolean, 1},
});

std::string read_v6_text(ByteReader& reader) {
  return from_utf8(reader.bytes(reader.varuint()));
}

// Field lists come in three forms: the first, the one that version 5 added for arrays, and version 6's.
class FieldListReader {
 public:
  enum class Form : uint8_t { first, second, v6 };

  static Layout read(ByteReader& reader, Form form) {
    FieldListReader self(form);
    Layout fields = self.read_list(reader, 1);
    return self.understood_ && reader.ok() ? std::move(fields) : Layout();
  }

 private:
  explicit FieldListReader(Form form) : form_(form) {}

  Layout read_list(ByteReader& reader, size_t depth) {
    Layout fields;
    size_t count = reader.backed_count(form_ == Form::v6 ? reader.u16() : reader.u32(), 4);
    for (; count > 0 && reader.ok(); --count) fields.push_back(read_field(reader, depth));
    return fields;
  }

  Field read_field(ByteReader& reader, size_t depth) {
    if (form_ == Form::first) {
      Field field = read_type(reader, depth);
      field.name = from_utf16(reader.utf16z());
      return field;
    }
    // The size counts itself in the second form, and not in version 6.
    ByteReader entry(reader.bytes(form_ == Form::v6 ? reader.u16() : reader.u32() - 4));
    std::string name = form_ == Form::v6 ? read_v6_text(entry) : from_utf16(entry.utf16z());
    Field field = read_type(entry, depth);
    field.name = std::move(name);
    understood_ = understood_ && entry.ok();
    return field;
  }

  Field read_type(ByteReader& reader, size_t depth) {
    if (depth > limits::type_nesting)
      limits::refuse("the nesting of an event's fields", limits::type_nesting);
    const uint32_t code = form_ == Form::v6 ? reader.u8() : reader.u32();
    Field field;
    if (code == structure_code) {
      field.members = read_list(reader, depth + 1);
    } else if (const std::optional<Extent> extent = extent_of(code)) {
      field.type = FieldType::array;
      field.extent = *extent;
      field.members.push_back(read_type(reader, depth + 1));
      if (field.extent == Extent::fixed) field.count = reader.u16();
    } else {
      set_scalar(field, code);
    }
    return field;
  }

  std::optional<Extent> extent_of(uint32_t code) const {
    if (code == array_code && form_ != Form::first) return Extent::prefixed;
    if (form_ != Form::v6) return std::nullopt;
    if (code == fixed_array_code) return Extent::fixed;
    if (code == relative_array_code) return Extent::relative;
    if (code == absolute_array_code) return Extent::absolute;
    return std::nullopt;
  }

  void set_scalar(Field& field, uint32_t code) {
    for (const Scalar& scalar : scalars) {
      if (scalar.code != code) continue;
      field.type = scalar.type;
      field.width = scalar.width;
      return;
    }
    understood_ = false;
  }

  Form form_;
  bool understood_ = true;
};

void read_v5_tags(ByteReader& reader, EventType& type) {
  constexpr uint8_t opcode_tag = 1;
  constexpr uint8_t fields_tag = 2;
  while (!reader.empty()) {
    const uint32_t size = reader.u32();  // It counts neither itself nor the kind.
    const uint8_t kind = reader.u8();
    ByteReader tag(reader.bytes(size));
    if (tag.empty()) continue;
    if (kind == opcode_tag) type.opcode = tag.u8();
    if (kind == fields_tag) type.fields = FieldListReader::read(tag, FieldListReader::Form::second);
  }
}

void read_v6_options(ByteReader reader, EventType& type) {
  while (!reader.empty()) {
    switch (reader.u8()) {
      case 1: type.opcode = reader.u8(); break;
      case 3: reader.skip(8); break;                           // keywords
      case 6: reader.skip(reader.varuint()); [[fallthrough]];  // a key, then its value
      case 4:                                                  // a message template
      case 5: reader.skip(reader.varuint()); break;            // a description
      case 7: type.provider_guid = Guid::from(reader.bytes(16)); break;
      case 8: reader.skip(1); break;  // the level
      case 9: type.version = reader.u8(); break;
      default: return;  // Options have no sizes, so an unknown one hides the rest.
    }
  }
}

}  // namespace

uint32_t read_metadata_id(ByteReader& definition, Dialect dialect) {
  return dialect == Dialect::v6 ? static_cast<uint32_t>(definition.varuint()) : definition.u32();
}

std::optional<EventType> read_v4_definition(ByteReader reader) {
  EventType type;
  type.provider = from_utf16(reader.utf16z());
  type.id = reader.u32();
  type.name = from_utf16(reader.utf16z());
  reader.skip(8);  // keywords
  type.version = reader.u32();
  reader.skip(4);  // the level
  if (!reader.ok()) return std::nullopt;
  type.fields = FieldListReader::read(reader, FieldListReader::Form::first);
  read_v5_tags(reader, type);
  return type;
}

std::optional<EventType> read_v6_definition(ByteReader reader) {
  EventType type;
  type.provider = read_v6_text(reader);
  type.id = static_cast<uint32_t>(reader.varuint());
  type.name = read_v6_text(reader);
  if (!reader.ok()) return std::nullopt;
  type.fields = FieldListReader::read(reader, FieldListReader::Form::v6);
  read_v6_options(ByteReader(reader.bytes(reader.u16())), type);
  return type;
}

}  // namespace pvanalyze::nettrace

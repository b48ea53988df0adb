#include "pvanalyze/schema/clr/view.h"

#include <algorithm>

#include "pvanalyze/trace/payload.h"

namespace pvanalyze::clr {

bool Text::equals(std::string_view ascii) const {
  if (!is_utf16) return as_chars(bytes) == ascii;
  ByteReader reader(bytes);
  return bytes.size() == 2 * ascii.size() &&
         std::all_of(ascii.begin(), ascii.end(), [&](uint8_t letter) { return reader.u16() == letter; });
}

FieldSplitter::FieldSplitter(const Layout& layout) : layout_(layout), parts_(layout.size()) {
  offsets_.reserve(layout.size() + 1);
  for (size_t index = 0; index < layout.size() && layout[index].width != 0; ++index)
    offsets_.push_back(offsets_.back() + layout[index].width);
}

void FieldSplitter::want_first(size_t count) {
  wanted_ = std::max(wanted_, count);
  wanted_at_offsets_ = std::min(wanted_, offsets_.size() - 1);
}

size_t FieldSplitter::index_of(std::string_view name) const {
  size_t index = 0;
  while (index < layout_.size() && layout_[index].name != name) ++index;
  return index;
}

size_t FieldSplitter::want(std::string_view name) {
  const size_t index = index_of(name);
  if (index < layout_.size()) want_first(index + 1);
  return index;
}

size_t FieldSplitter::want_all_before(std::string_view name) {
  const size_t index = index_of(name);
  want_first(index);
  return index;
}

void FieldSplitter::split_rest(ByteReader& reader) {
  for (; found_ < wanted_; ++found_) {
    const Field& field = layout_[found_];
    if (field.type == FieldType::utf16z) {
      parts_[found_] = reader.utf16z();
    } else {
      parts_[found_] = field.width != 0 ? reader.bytes(field.width) : read_varying(field, reader);
    }
    if (!reader.ok()) return;
  }
}

Bytes FieldSplitter::read_varying(const Field& field, ByteReader& reader) const {
  const Bytes start = reader.rest();
  switch (field.type) {
    // As an enum it has four bytes, and the first is right then too. What follows it is not.
    case FieldType::loose_byte: return reader.bytes(1);
    case FieldType::utf8z: return reader.utf8z();
    case FieldType::utf8_counted:
    case FieldType::utf16_counted: return reader.bytes(reader.u16());
    case FieldType::sid:
    case FieldType::kernel_sid: return read_sid(field, reader);
    case FieldType::varuint: reader.varuint(); return start.first(start.size() - reader.remaining());
    case FieldType::array: {
      const size_t width = field.members.front().width;
      if (width == 0) return reader.bytes(start.size());  // structures, which Rows will divide
      return reader.bytes(width * (field.extent == Extent::by_field ? integer(field.count) : field.count));
    }
    default: return {};
  }
}

}  // namespace pvanalyze::clr

// Fills plain structs from payloads, by the catalog's layouts.
//
// A view lists its members in `fields`, each with the name of the field it comes from:
//
//   struct GcEnd : View<GcEnd, runtime(2)> {
//     uint32_t number;
//     void fields(auto& field) { field("Count", number); }
//   };
//
// The names are looked up once for each event type. A member that is a std::optional may be absent, as in
// an older version of the event; without any other, the payload counts as too short. Text, Bytes and Rows
// point into the payload.
#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include "pvanalyze/base/unicode.h"
#include "pvanalyze/schema/clr/catalog.h"

namespace pvanalyze::clr {

// Text that is converted only if someone needs it.
struct Text {
  Bytes bytes;
  bool is_utf16 = true;

  bool empty() const { return bytes.empty(); }
  std::string str() const { return is_utf16 ? from_utf16(bytes) : from_utf8(bytes); }
  void append_to(std::string& out) const { is_utf16 ? append_utf16(out, bytes) : append_utf8(out, bytes); }
  bool equals(std::string_view ascii) const;
};

// Cuts a payload into the bytes of each field, without decoding them.
class FieldSplitter {
 public:
  explicit FieldSplitter(const Layout& layout) : layout_(layout), parts_(layout.size()) {}

  // The index of a field, which `split` will then reach. Past all fields if there is none of that name.
  size_t want(std::string_view name);
  void want_all() { wanted_ = layout_.size(); }

  // Leaves `reader` after the last wanted field.
  void split(ByteReader& reader) {
    for (found_ = 0; found_ < wanted_; ++found_) {
      const Field& field = layout_[found_];
      parts_[found_] = field.width != 0 ? reader.bytes(field.width) : read_varying(field, reader);
      if (!reader.ok()) return;
    }
  }

  bool has(size_t index) const { return index < found_; }
  const Field& field(size_t index) const { return layout_[index]; }
  Bytes bytes(size_t index) const { return parts_[index]; }

  uint64_t integer(size_t index) const {
    ByteReader reader(parts_[index]);
    return layout_[index].width == 0 ? reader.varuint() : reader.unsigned_of(layout_[index].width);
  }

 private:
  Bytes read_varying(const Field& field, ByteReader& reader) const;

  const Layout& layout_;
  std::vector<Bytes> parts_;
  size_t wanted_ = 0;
  size_t found_ = 0;
};

// An array of structures. It must be the last field of its event.
struct Rows {
  const Layout* layout = nullptr;
  Bytes bytes;

  // False if there are fewer than `count`.
  template <class Row, class Function>
  bool for_each(uint64_t count, Function function) const;
};

template <class Struct>
class StructReader {
 public:
  // The layout must outlive the reader.
  explicit StructReader(const Layout& layout) : splitter_(layout) {
    auto look_up = [this](std::string_view name, const auto& /*member*/) {
      indexes_.push_back(splitter_.want(name));
    };
    Struct().fields(look_up);
  }

  void read_to_end() { splitter_.want_all(); }

  bool read(ByteReader& reader, Struct& out) {
    splitter_.split(reader);
    bool complete = true;
    auto fill = [&, next = indexes_.begin()](const char* /*name*/, auto& member) mutable {
      const size_t index = *next++;
      if (splitter_.has(index)) {
        assign(member, index);
      } else if constexpr (!requires { member.has_value(); }) {
        complete = false;
      }
    };
    out.fields(fill);
    return complete;
  }

 private:
  template <class Member>
  void assign(Member& member, size_t index) const {
    if constexpr (requires { member.has_value(); }) {
      assign(member.emplace(), index);
    } else if constexpr (std::is_same_v<Member, Text>) {
      member = {splitter_.bytes(index), splitter_.field(index).type == FieldType::utf16z};
    } else if constexpr (std::is_same_v<Member, Bytes>) {
      member = splitter_.bytes(index);
    } else if constexpr (std::is_same_v<Member, Rows>) {
      member = {&splitter_.field(index).members.front().members, splitter_.bytes(index)};
    } else if constexpr (std::is_floating_point_v<Member>) {
      member = ByteReader(splitter_.bytes(index)).template read<Member>();
    } else {
      // The usual field is as wide as its member, and is read without a choice of widths.
      const bool fits = splitter_.field(index).width == sizeof(Member) && !std::is_same_v<Member, bool>;
      member = fits ? ByteReader(splitter_.bytes(index)).template read<Member>()
                    : static_cast<Member>(splitter_.integer(index));
    }
  }

  FieldSplitter splitter_;
  std::vector<size_t> indexes_;  // of each member's field
};

template <class Row, class Function>
bool Rows::for_each(uint64_t count, Function function) const {
  StructReader<Row> row_reader(*layout);
  row_reader.read_to_end();
  ByteReader reader(bytes);
  for (Row row{}; count > 0 && row_reader.read(reader, row) && reader.ok(); --count) function(row);
  return count == 0;
}

// Reads whole payloads, and owns its layout.
template <class Struct>
class PayloadReader {
 public:
  explicit PayloadReader(Layout layout)
      : layout_(std::make_shared<const Layout>(std::move(layout))), reader_(*layout_) {}

  bool operator()(Bytes payload, Struct& out) {
    ByteReader reader(payload);
    return reader_.read(reader, out);
  }

 private:
  std::shared_ptr<const Layout> layout_;
  StructReader<Struct> reader_;
};

// Makes `Struct` something to subscribe to with Dispatcher::on.
template <class Struct, EventKey... Keys>
struct View {
  static bool matches(const EventType& type) { return (Keys.matches(type) || ...); }

  static std::optional<PayloadReader<Struct>> reader_for(const EventType& type) {
    if (!matches(type)) return std::nullopt;
    return PayloadReader<Struct>(find_event(type).value().layout);
  }

  // For a view that needs nothing of the payload.
  void fields(auto& /*field*/) {}
};

}  // namespace pvanalyze::clr

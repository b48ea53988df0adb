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
// an older version of the event; without any other, the payload counts as too short. Text, Bytes, Rows and
// Rest point into the payload.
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
  explicit FieldSplitter(const Layout& layout);

  // The index of a field, which `split` will then reach. Past all fields if there is none of that name.
  size_t want(std::string_view name);
  // The same, but `split` stops before that field.
  size_t want_all_before(std::string_view name);
  void want_all() { want_first(layout_.size()); }

  // Where a field lies in every payload that has it. Nothing if it, or one before it, varies in size.
  std::optional<size_t> offset_of(size_t index) const {
    return index + 1 < offsets_.size() ? std::optional(offsets_[index]) : std::nullopt;
  }

  // Leaves `reader` after the last wanted field.
  [[gnu::always_inline]] void split(ByteReader& reader) {
    payload_ = reader.rest();
    found_ = payload_.size() >= offsets_[wanted_at_offsets_] ? wanted_at_offsets_ : 0;
    reader.skip(offsets_[found_]);
    if (found_ < wanted_) split_rest(reader);
  }

  bool has(size_t index) const { return index < found_; }
  const Field& field(size_t index) const { return layout_[index]; }
  Bytes bytes(size_t index) const {
    return index < wanted_at_offsets_ ? payload_.subspan(offsets_[index], layout_[index].width)
                                      : parts_[index];
  }

  uint64_t integer(size_t index) const {
    ByteReader reader(bytes(index));
    return layout_[index].width == 0 ? reader.varuint() : reader.unsigned_of(layout_[index].width);
  }

 private:
  void want_first(size_t count);
  void split_rest(ByteReader& reader);
  size_t index_of(std::string_view name) const;
  Bytes read_varying(const Field& field, ByteReader& reader) const;

  const Layout& layout_;
  std::vector<size_t> offsets_{0};  // of the fields up to the first that varies in size
  Bytes payload_;
  std::vector<Bytes> parts_;
  size_t wanted_ = 0;
  size_t wanted_at_offsets_ = 0;  // These need no splitting.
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

// A field and all that follow it, left unread. It must be the last field that its view names. The layout
// lives as long as the reader.
struct Rest {
  const Layout* layout = nullptr;
  Bytes bytes;

  // Nothing if it is too short.
  template <class Struct>
  std::optional<Struct> read() const;
};

template <class Struct>
class StructReader {
 public:
  // The layout must outlive the reader.
  explicit StructReader(const Layout& layout) : splitter_(layout) {
    auto look_up = [&]<class Member>(std::string_view name, const Member& member) {
      if constexpr (std::is_same_v<Member, Rest>) {
        const auto first = layout.begin() + static_cast<ptrdiff_t>(splitter_.want_all_before(name));
        rest_layout_ = std::make_shared<const Layout>(first, layout.end());
        sources_.emplace_back();
      } else {
        const size_t index = splitter_.want(name);
        const std::optional<size_t> offset = splitter_.offset_of(index);
        sources_.push_back(
            {index, offset && layout[index].width == width_of(member) ? offset : std::nullopt});
      }
    };
    Struct().fields(look_up);
  }

  void read_to_end() { splitter_.want_all(); }

  bool read(ByteReader& reader, Struct& out) {
    const Bytes payload = reader.rest();
    splitter_.split(reader);
    bool complete = true;
    auto fill = [&, next = sources_.begin()]<class Member>(const char* /*name*/, Member& member) mutable {
      const Source& source = *next++;
      if constexpr (std::is_same_v<Member, Rest>) {
        member = {rest_layout_.get(), reader.rest()};
      } else if (splitter_.has(source.index)) {
        assign(member, source, payload);
      } else if constexpr (!requires { member.has_value(); }) {
        complete = false;
      }
    };
    out.fields(fill);
    return complete;
  }

 private:
  // Where a member comes from. The usual one is as wide as its field, which lies at a fixed offset.
  struct Source {
    size_t index = 0;
    std::optional<size_t> offset;
  };

  template <class Member>
  static constexpr size_t width_of(const Member& member) {
    if constexpr (requires { member.has_value(); }) return sizeof(typename Member::value_type);
    return sizeof(Member);
  }

  template <class Member>
  void assign(Member& member, const Source& source, Bytes payload) const {
    const size_t index = source.index;
    if constexpr (requires { member.has_value(); }) {
      assign(member.emplace(), source, payload);
    } else if constexpr (std::is_same_v<Member, Text>) {
      member = {splitter_.bytes(index), splitter_.field(index).type == FieldType::utf16z};
    } else if constexpr (std::is_same_v<Member, Bytes>) {
      member = splitter_.bytes(index);
    } else if constexpr (std::is_same_v<Member, Rows>) {
      member = {&splitter_.field(index).members.front().members, splitter_.bytes(index)};
    } else if constexpr (std::is_floating_point_v<Member>) {
      member = ByteReader(splitter_.bytes(index)).template read<Member>();
    } else if (source.offset && !std::is_same_v<Member, bool>) [[likely]] {
      std::memcpy(&member, &payload[*source.offset], sizeof member);
    } else {
      member = static_cast<Member>(splitter_.integer(index));
    }
  }

  FieldSplitter splitter_;
  std::vector<Source> sources_;
  std::shared_ptr<const Layout> rest_layout_;
};

template <class Row, class Function>
bool Rows::for_each(uint64_t count, Function function) const {
  StructReader<Row> row_reader(*layout);
  row_reader.read_to_end();
  ByteReader reader(bytes);
  for (Row row{}; count > 0 && row_reader.read(reader, row) && reader.ok(); --count) function(row);
  return count == 0;
}

template <class Struct>
std::optional<Struct> Rest::read() const {
  ByteReader reader(bytes);
  Struct out{};
  return StructReader<Struct>(*layout).read(reader, out) ? std::optional(out) : std::nullopt;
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

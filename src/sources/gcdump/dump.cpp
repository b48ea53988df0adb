// The file is one serialized object, GCHeapDump, whose first field is the graph. An object is a tag, its
// type, its fields and a closing tag. A type is an object too, and is only referred to after its first use.
#include "dump.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/byte_writer.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/sources/serializer.h"

namespace pvanalyze::gcdump {
namespace {

enum class Tag : uint8_t { null = 1, reference = 2, object = 4, private_object = 5, end = 6, byte = 8 };

struct ObjectType {
  uint32_t version = 0;
  uint32_t oldest_reader = 0;
};

class DumpParser {
 public:
  explicit DumpParser(Bytes file) : reader_(file) { reader_.skip(serializer_start.size()); }

  Dump parse() {
    constexpr uint32_t newest_version = 10;
    const ObjectType type = begin_object().value_or(ObjectType());
    if (reader_.ok() && type.oldest_reader > newest_version) {
      throw InputError(fmt::format("it is a gcdump of version {}, and pvanalyze reads those up to {}",
                                   type.version, newest_version));
    }
    dump_.version = type.version;
    read_graph();
    if (dump_.version >= first_version_with_weights) read_after_graph();
    dump_.is_cut = !reader_.ok();
    return std::move(dump_);
  }

 private:
  bool take(Tag tag) {
    if (reader_.empty() || static_cast<Tag>(reader_.rest().front()) != tag) return false;
    reader_.skip(1);
    return true;
  }

  void expect(Tag tag) {
    if (!take(tag)) reader_.fail();
  }

  Bytes array_of(size_t item_size) { return reader_.bytes(uint64_t{reader_.u32()} * item_size); }

  // It is counted in UTF-16 units, and each unit, even half a surrogate pair, is stored as UTF-8 would.
  std::string text() {
    const uint32_t length = reader_.u32();
    if (length == UINT32_MAX) return {};
    ByteWriter units;
    for (size_t left = reader_.backed_count(length, 1); left > 0; --left) {
      uint32_t unit = reader_.u8();
      const size_t more = unit < 0x80 ? 0 : 1 + (unit >> 5 & 1);
      if (more > 0) unit &= 0x3FU >> more;
      for (const uint8_t next : reader_.bytes(more)) unit = unit << 6 | (next & 0x3FU);
      units.u16(static_cast<uint16_t>(unit));
    }
    return from_utf16(units.bytes());
  }

  // Reads up to the object's fields. Nothing for null. The only type that occurs twice is that of segments.
  std::optional<ObjectType> begin_object() {
    if (take(Tag::null)) return std::nullopt;
    if (!take(Tag::private_object)) expect(Tag::object);
    if (take(Tag::reference)) {
      reader_.u32();
      return latest_type_;
    }
    if (!take(Tag::private_object)) expect(Tag::object);
    expect(Tag::null);
    latest_type_ = {reader_.u32(), reader_.u32()};
    text();
    expect(Tag::end);
    return latest_type_;
  }

  void read_graph() {
    const ObjectType type = begin_object().value_or(ObjectType());
    if (reader_.ok() && type.oldest_reader > 0) {
      throw InputError(
          "it is a gcdump whose type names are left to a native PDB, as for .NET Native; open it with "
          "PerfView");
    }
    dump_.total_size = reader_.u64();
    dump_.root = reader_.u32();
    constexpr size_t smallest_type = 12;
    dump_.types.resize(reader_.backed_count(reader_.u32(), smallest_type));
    for (NodeType& node_type : dump_.types) {
      node_type.name = text();
      node_type.usual_size = reader_.read<int32_t>();
      text();  // its module
    }
    dump_.offsets = array_of(sizeof(uint32_t));
    const uint32_t blob_size = reader_.u32();
    if (!reader_.ok())
      throw InputError("it is a gcdump that is cut short or damaged before its first object; get a new copy");
    dump_.blob = reader_.rest().first(std::min<size_t>(blob_size, reader_.remaining()));
    reader_.skip(blob_size);
    dump_.addresses = array_of(sizeof(uint64_t));
    if (take(Tag::byte)) dump_.pointer_size = reader_.u8() != 0 ? 8 : 4;
    expect(Tag::end);
  }

  void read_after_graph() {
    reader_.skip(1 + 2 * sizeof(float));   // a flag, and the mean weights
    if (begin_object()) expect(Tag::end);  // marks a heap of JavaScript
    if (begin_object()) skip_segments();
    text();         // the tool's log
    reader_.u64();  // the time, in no known zone
    text();         // the machine
    dump_.process_name = text();
    dump_.process_id = reader_.u32();
    reader_.skip(2 * sizeof(uint64_t));  // the process's memory
    ByteReader weights(array_of(sizeof(float)));
    for (NodeType& type : dump_.types) {
      constexpr float heaviest = 1e9;
      if (const auto weight = weights.read<float>(); weight > 0 && weight <= heaviest) type.weight = weight;
    }
  }

  void skip_segments() {
    reader_.u64();  // their size
    for (uint32_t left = reader_.u32(); left > 0 && reader_.ok(); --left) {
      const std::optional<ObjectType> segment = begin_object();
      if (!segment) continue;
      reader_.skip((segment->version == 0 ? 6 : 7) * sizeof(uint64_t));
      expect(Tag::end);
    }
    expect(Tag::end);
  }

  ByteReader reader_;
  Dump dump_;
  ObjectType latest_type_;
};

// Seven bits a byte, high bits first, with the sign in the first of them.
int64_t read_node_number(ByteReader& reader) {
  constexpr size_t most_bytes = 5;
  uint8_t byte = reader.u8();
  int64_t number = (byte & 0x3F) - (byte & 0x40);
  for (size_t count = 1; byte >= 0x80; ++count) {
    if (count == most_bytes) reader.fail();
    byte = reader.u8();
    number = number * 128 + (byte & 0x7F);
  }
  return number;
}

template <class Item>
Item item_of(Bytes array, size_t index) {
  ByteReader reader(array);
  reader.skip(index * sizeof(Item));
  return reader.read<Item>();
}

}  // namespace

bool Dump::is_described(uint32_t index) const {
  return item_of<uint32_t>(offsets, index) != 0;
}

bool Dump::has_address(uint32_t index) const {
  return item_of<uint64_t>(addresses, index) != 0;
}

bool Dump::read_node(uint32_t index, Node& node) const {
  ByteReader reader(blob);
  reader.skip(item_of<uint32_t>(offsets, index));
  const auto type_and_flag = static_cast<uint64_t>(read_node_number(reader));
  if (type_and_flag / 2 >= types.size()) return false;
  node.type = static_cast<uint32_t>(type_and_flag / 2);
  const int64_t size = type_and_flag % 2 == 1 ? read_node_number(reader) : types[node.type].usual_size;
  if (size < 0 || size > UINT32_MAX) return false;
  node.size = static_cast<uint32_t>(size);
  node.children.resize(reader.backed_count(static_cast<uint64_t>(read_node_number(reader)), 1));
  bool are_all_nodes = true;
  for (uint32_t& child : node.children) {
    const int64_t number = index + read_node_number(reader);
    are_all_nodes = are_all_nodes && number >= 0 && number < node_count();
    child = static_cast<uint32_t>(number);
  }
  return reader.ok() && are_all_nodes;
}

Dump read_dump(Bytes file) {
  return DumpParser(file).parse();
}

}  // namespace pvanalyze::gcdump

// Decodes a payload as one of the runtime's events, and prints it in every way. The splitter behind the typed
// views must find the same numbers as the decoder. Three bytes come first: the event's id, and its version,
// whose top bit chooses the rundown's provider and the next 32-bit pointers.
//
// The payload is also read as an activity's id, and as a number in text.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "pvanalyze/base/unicode.h"
#include "pvanalyze/schema/clr/description.h"
#include "pvanalyze/schema/clr/message.h"
#include "pvanalyze/schema/libraries/activity_id.h"
#include "pvanalyze/schema/libraries/diagnostic_events.h"
#include "pvanalyze/schema/libraries/named_values.h"
#include "pvanalyze/trace/value_text.h"

namespace {

using namespace pvanalyze;

// They are kept, since reading the catalog takes longer than all the rest.
clr::Describer& describer_for(uint32_t id, uint8_t choice) {
  static std::map<std::pair<uint32_t, uint8_t>, clr::Describer> known;
  EventType type;
  type.id = id;
  type.provider =
      (choice & 0x80) != 0 ? "Microsoft-Windows-DotNETRuntimeRundown" : "Microsoft-Windows-DotNETRuntime";
  type.pointer_size = (choice & 0x40) != 0 ? 4 : 8;
  type.version = choice % 8U;
  return known.try_emplace({id, choice & 0xC7}, type).first->second;
}

struct AnyRow {
  void fields(auto& /*field*/) {}
};

void compare_with_splitter(const Layout& layout, Bytes payload, ValueList values) {
  clr::FieldSplitter splitter(layout);
  splitter.want_all();
  ByteReader reader(payload);
  splitter.split(reader);
  for (const Value& value : values) {
    const auto index = static_cast<size_t>(value.field - layout.data());
    if (!splitter.has(index)) return;
    if (value.kind == ValueKind::unsigned_integer && value.bits != splitter.integer(index)) std::abort();
    if (value.kind == ValueKind::array && value.field->members.front().width == 0) {
      const clr::Rows rows{&value.field->members.front().members, splitter.bytes(index)};
      rows.for_each<AnyRow>(payload.size(), [](const AnyRow& /*row*/) {});
      return;
    }
  }
}

void print_in_every_way(const clr::Description& description, ValueList values) {
  std::string text = clr::telling_message(values, true);
  clr::append_message(text, description, values, [](uint64_t /*type_id*/) { return "Type"; });
  for (const Value& value : values) {
    append_value(text, value, ValueStyle::whole);
    append_value(text, value, ValueStyle::dotnet);
  }
  if (from_utf8(as_bytes(text)) != text) std::abort();
}

void read_as_library_values(Bytes payload) {
  libraries::parse_real(as_chars(payload));
  libraries::tag_in(as_chars(payload), "db.system");
  const Guid id = Guid::from(payload.first(std::min(payload.size(), sizeof(Guid))));
  libraries::activity_text(id, ProcessId{1});
  libraries::may_be_shared(id);
  // Each step outwards takes at least half a byte off the path.
  size_t steps = 0;
  for (std::optional<Guid> outer = id; outer; outer = libraries::outer_activity(*outer)) {
    if (++steps > 2 * sizeof(Guid)) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ByteReader input({data, size});
  const uint32_t id = input.u16() % 512U;
  clr::Describer& describer = describer_for(id, input.u8());
  read_as_library_values(input.rest());

  const std::optional<clr::Describer::Look> look = describer.look(input.rest());
  if (!look) return 0;
  const clr::Description& description = describer.descriptions().at(look->description);
  PayloadDecoder decoder;
  decoder.decode(description.layout, look->payload);
  compare_with_splitter(description.layout, look->payload, decoder.values());
  print_in_every_way(description, decoder.values());
  return 0;
}

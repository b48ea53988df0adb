#include "pvanalyze/schema/kernel/catalog.h"

#include <fmt/format.h>

#include <array>

#include "pvanalyze/schema/event_table.h"
#include "pvanalyze/schema/kernel/io_events.h"
#include "pvanalyze/schema/kernel/thread_events.h"

namespace pvanalyze::kernel {
namespace {

constexpr std::string_view kernel_events_text =
#include "embedded/kernel_events.txt.inc"
    ;

constexpr EventTable kernel_table{kernel_events_text, kernel_events_text};

struct KnownGroup {
  Group group;
  std::string_view name;
  Guid guid;
};

constexpr auto known_groups = std::to_array<KnownGroup>({
    {Group::trace, "EventTrace", Guid::of("68fdd900-4a3e-11d1-84f4-0000f80464e3")},
    {Group::disk, "DiskIO", Guid::of("3d6fa8d4-fe05-11d0-9dda-00c04fd7ba7c")},
    {Group::memory, "Memory", Guid::of("3d6fa8d3-fe05-11d0-9dda-00c04fd7ba7c")},
    {Group::process, "Process", Guid::of("3d6fa8d0-fe05-11d0-9dda-00c04fd7ba7c")},
    {Group::file, "FileIO", Guid::of("90cbdc39-4a3e-11d1-84f4-0000f80464e3")},
    {Group::thread, "Thread", Guid::of("3d6fa8d1-fe05-11d0-9dda-00c04fd7ba7c")},
    {Group::tcp, "TcpIp", Guid::of("9a280ac0-c8e0-11d1-84e2-00c04fb998a2")},
    {Group::udp, "UdpIp", Guid::of("bf3a50c5-a9c9-4988-a005-2df0b7c80f80")},
    {Group::system_config, "SystemConfig", Guid::of("01853a65-418f-4f36-aefc-dc0f1d2fd235")},
    {Group::perf_info, "PerfInfo", Guid::of("ce1dbfb4-137e-4da6-87b0-3f59aa102cbc")},
    {Group::image, "Image", Guid::of("2cb15d1d-5fc1-11d2-abe1-00a0c911f518")},
    {Group::stack_walk, "StackWalk", Guid::of("def2fe46-7bd6-4b80-bd94-f57fe20d0ce3")},
    {Group::merged_config, "SysConfig", Guid::of("9b79ee91-b5fd-41c0-a243-4248e266e9d0")},
    {Group::image_id, "ImageID", Guid::of("b3e675d7-2554-4f18-830b-2762732560de")},
    {Group::metadata, "MetaData", Guid::of("bbccf6c1-6cd1-48c4-80ff-839482e37671")},
});

std::string group_name(Group group) {
  for (const KnownGroup& known : known_groups) {
    if (known.group == group) return std::string(known.name);
  }
  return fmt::format("Group({})", static_cast<unsigned>(group));
}

}  // namespace

std::optional<Group> group_of(const Guid& guid) {
  for (const KnownGroup& known : known_groups) {
    if (known.guid == guid) return known.group;
  }
  return std::nullopt;
}

EventType type_of(EventKey key, uint32_t version, uint8_t pointer_size) {
  EventType type;
  type.provider = key.provider();
  type.id = key.id();
  type.version = version;
  type.opcode = key.opcode;
  type.pointer_size = pointer_size;
  const std::string table_key = fmt::format("{}.{}", static_cast<unsigned>(key.group), key.opcode);
  if (std::optional<CatalogEntry> entry =
          kernel_table.find(type.provider, table_key, version, pointer_size)) {
    type.name = std::move(entry->name);
    type.fields = std::move(entry->layout);
  } else {
    type.name = fmt::format("{}/Opcode({})", group_name(key.group), key.opcode);
  }
  return type;
}

bool is_bookkeeping(const EventType& type) {
  if (type.provider != provider_name) return false;
  return static_cast<Group>(type.id >> 8) == Group::stack_walk || FileNamed::matches(type) ||
         FileNameListed::matches(type) || thread_listed_at_start.matches(type) ||
         thread_listed_at_end.matches(type);
}

}  // namespace pvanalyze::kernel

#include "type_table.h"

#include <fmt/format.h>

#include <array>

#include "pvanalyze/base/limits.h"
#include "pvanalyze/schema/kernel/io_events.h"
#include "pvanalyze/schema/kernel/process_events.h"
#include "pvanalyze/schema/kernel/thread_events.h"

namespace pvanalyze::etl {
namespace {

using kernel::Group;

struct KernelRole {
  kernel::EventKey key;
  Role role;
  Needs serves;
};

constexpr auto kernel_roles = std::to_array<KernelRole>({
    {{Group::metadata, 32}, Role::event_info, need::descriptions},
    {kernel::process_start, Role::process_start, need::processes},
    {kernel::process_stop, Role::process_stop, need::processes},
    {kernel::thread_start, Role::thread_start, need::threads | need::kernel_stacks},
    {kernel::thread_stop, Role::thread_other, need::threads},
    {kernel::thread_listed_at_start, Role::thread_other, need::threads},
    {kernel::thread_listed_at_end, Role::thread_other, need::threads},
    {kernel::context_switch, Role::context_switch, need::switches},
    {kernel::sample, Role::sample, 0},
    {{Group::stack_walk, 32}, Role::stack_piece, need::kernel_stacks},
    {{Group::stack_walk, 35}, Role::key_definition, need::key_definitions},
    {{Group::stack_walk, 36}, Role::key_definition, need::key_definitions},
    {{Group::stack_walk, 37}, Role::stack_piece, need::kernel_stacks},
    {{Group::stack_walk, 38}, Role::stack_piece, need::kernel_stacks},
});

struct RuntimeProvider {
  Guid guid;
  clr::Provider provider;
  uint16_t stack_walk_id;
};

constexpr auto runtime_providers = std::to_array<RuntimeProvider>({
    {Guid::of("e13c0d23-ccbc-4e12-931b-d9cc2eee27e4"), clr::Provider::runtime, 82},
    {Guid::of("a669021c-c450-4609-a035-5af59af4df18"), clr::Provider::rundown, 0},
    {Guid::of("763fd754-7086-4dfe-95eb-c01a46faf4ca"), clr::Provider::runtime_private, 151},
});

// Of the first field with one of these names, if only fields of a fixed width come before it.
std::optional<uint32_t> offset_of(const Layout& fields, std::string_view name, std::string_view other_name) {
  uint32_t offset = 0;
  for (const Field& field : fields) {
    if (field.name == name || field.name == other_name) return offset;
    if (field.width == 0) break;
    offset += field.width;
  }
  return std::nullopt;
}

void set_pointer_width(Layout& fields, uint8_t pointer_size) {
  for (Field& field : fields) {
    if (field.type == FieldType::pointer) field.width = pointer_size;
    set_pointer_width(field.members, pointer_size);
  }
}

// Adds what the header says to what a description says.
EventType completed(EventType type, const TypeKey& key) {
  if (type.provider.empty()) type.provider = key.guid.text();
  type.provider_guid = key.guid;
  type.id = key.id;
  type.version = key.version;
  type.pointer_size = key.pointer_size;
  set_pointer_width(type.fields, key.pointer_size);
  if (key.family == Family::modern && key.id == manifest_id) type.name = "ManifestData";
  if (key.is_plain_text) type.fields = {Field{"Message", FieldType::utf16z}};
  return type;
}

}  // namespace

Route& TypeTable::route_for(const TypeKey& key) {
  if (const auto found = by_key_.find(key); found != by_key_.end()) return *found->second;
  if (routes_.size() == limits::event_types) limits::refuse("the number of event types", limits::event_types);
  Route& route = routes_.emplace_back(Route{key});
  route.key.schema = key_texts_.emplace_back(key.schema);
  route.key.provider = key_texts_.emplace_back(key.provider);
  by_key_.emplace(route.key, &route);

  if (key.family == Family::kernel) {
    define_kernel_event(route, {static_cast<Group>(key.id), key.opcode});
  } else if (key.family == Family::modern) {
    define_modern_event(route);
  } else if (const std::optional<Group> group = kernel::group_of(key.guid)) {
    define_kernel_event(route, {*group, key.opcode});
  } else {
    EventType type;
    type.name = fmt::format("Opcode({})", key.opcode);
    define(route, completed(std::move(type), key));
  }
  return route;
}

void TypeTable::define_kernel_event(Route& route, kernel::EventKey key) {
  // The kernel writes Image/Load in the group of processes.
  if (key == kernel::EventKey{Group::process, kernel::image_load.opcode}) key = kernel::image_load;
  for (const KernelRole& known : kernel_roles) {
    if (known.key != key) continue;
    route.role = known.role;
    route.serves = known.serves;
  }
  if (key.group == Group::stack_walk) return;

  EventType type = kernel::type_of(key, route.key.version, route.key.pointer_size);
  route.process_offset = offset_of(type.fields, "ProcessID", "PID");
  route.thread_offset = offset_of(type.fields, "ThreadID", "NewThreadID");
  route.has_no_thread =
      key.group == Group::process || (key.group == Group::image && key != kernel::image_load);
  route.is_of_running_thread =
      key == kernel::system_call_enter || key == kernel::system_call_exit || key == kernel::ready_thread;
  define(route, std::move(type));

  // These never have a stack, and share their ticks with events that do.
  if (key.provider() == kernel::merge_provider_name || key == kernel::disk_read ||
      key == kernel::disk_write || key == kernel::disk_flush) {
    route.wants_stack = false;
  }
}

void TypeTable::define_modern_event(Route& route) {
  const TypeKey& key = route.key;
  if (key.has_half_stack) route.serves |= need::other_stacks;
  for (const RuntimeProvider& runtime : runtime_providers) {
    if (runtime.guid != key.guid) continue;
    route.role = key.id == runtime.stack_walk_id ? Role::runtime_stack : Role::runtime_event;
    route.serves |= need::other_stacks;
    EventType type;
    type.provider = clr::name_of(runtime.provider);
    type.has_one_name = true;  // that of the runtime's manifest, as Windows' own tools show it
    return define(route, completed(std::move(type), key));
  }
  if (!key.schema.empty()) {
    EventType type = read_trace_logging(as_bytes(key.provider), as_bytes(key.schema));
    type.opcode = key.opcode;
    return define(route, completed(std::move(type), key));
  }
  route.serves |= need::delivery;
  route.awaits_description = true;
  if (key.id != manifest_id) return;
  route.role = Role::manifest;
  route.serves |= need::descriptions;
}

void TypeTable::settle(Route& route, const Descriptions& descriptions) {
  if (route.type != nullptr && route.settled_revision == descriptions.revision()) return;
  route.settled_revision = descriptions.revision();
  const TypeKey& key = route.key;
  if (const EventType* const described = descriptions.find(key.guid, key.id, key.version)) {
    route.awaits_description = false;
    return define(route, completed(*described, key));
  }
  EventType bare;
  bare.provider = descriptions.provider_name(key.guid);
  bare = completed(std::move(bare), key);
  if (route.type == nullptr || route.type->provider != bare.provider) define(route, std::move(bare));
}

void TypeTable::define(Route& route, EventType type) {
  route.type = &feed_.define(std::move(type));
  const Interest interest = feed_.interest(*route.type);
  route.is_wanted = interest.delivery != Delivery::none;
  route.wants_context = interest.context;
  // Without context switches, only its stack tells the thread of a system call.
  route.wants_stack =
      interest.delivery == Delivery::with_stack || (route.is_wanted && route.is_of_running_thread);

  route.serves &= ~need::delivery;
  if (route.is_wanted || route.awaits_description) route.serves |= need::delivery;
  if (route.wants_stack) needs_ |= need::kernel_stacks | need::other_stacks;
  if (route.is_wanted && route.is_of_running_thread) needs_ |= need::switches;
}

}  // namespace pvanalyze::etl

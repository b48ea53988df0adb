// From the keys of records to event types, to who wants them, and to what they mean for the reader itself.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "batch.h"
#include "descriptions.h"
#include "pvanalyze/schema/kernel/catalog.h"
#include "pvanalyze/trace/event_feed.h"

namespace pvanalyze::etl {

// Why a pass looks at a record: a set of these bits.
using Needs = uint32_t;

namespace need {
inline constexpr Needs delivery = 0x01;       // someone has subscribed to it, or may yet
inline constexpr Needs descriptions = 0x02;   // it describes other events
inline constexpr Needs processes = 0x04;      // it starts or ends a process
inline constexpr Needs threads = 0x08;        // it names the process of a thread
inline constexpr Needs switches = 0x10;       // it tells which thread a processor runs
inline constexpr Needs kernel_stacks = 0x20;  // it has a part of a stack, or a key for one
inline constexpr Needs other_stacks = 0x40;   // it has another event's stack, or may get one from the runtime
inline constexpr Needs key_definitions = 0x80;  // it says which stack a key stood for
}  // namespace need

// The records that the reader itself makes use of.
enum class Role : uint8_t {
  none,
  manifest,
  event_info,
  process_start,
  process_stop,
  thread_start,
  thread_other,
  context_switch,
  sample,
  runtime_event,
  runtime_stack,
  stack_piece,
  key_definition,
};

struct Route {
  TypeKey key;
  const EventType* type = nullptr;  // null for stack walks, and before `settle`
  Role role = Role::none;
  Needs serves = 0;
  bool is_wanted = false;
  bool wants_stack = false;
  bool wants_context = false;
  bool awaits_description = false;
  size_t settled_revision = 0;  // of the descriptions, when they were last asked

  // Whose event it is, where the header does not tell. The offsets are into the payload.
  std::optional<uint32_t> process_offset;
  std::optional<uint32_t> thread_offset;
  bool has_no_thread = false;
  bool is_of_running_thread = false;
};

class TypeTable {
 public:
  TypeTable(EventFeed feed, Needs needs) : feed_(feed), needs_(needs) {}

  // It lasts as long as the table.
  Route& route_for(const TypeKey& key);

  // For a route that awaits a description: gives it the best type that is known by now. Descriptions come
  // before their first use in time, but not in the file, so this must wait for the event's turn.
  void settle(Route& route, const Descriptions& descriptions);

  // They grow when a type turns up whose subscribers need more.
  Needs needs() const { return needs_; }

 private:
  void define(Route& route, EventType type);
  void define_kernel_event(Route& route, kernel::EventKey key);
  void define_modern_event(Route& route);

  EventFeed feed_;
  Needs needs_;
  std::deque<Route> routes_;
  std::deque<std::string> key_texts_;
  HashMap<TypeKey, Route*> by_key_;
};

}  // namespace pvanalyze::etl

// What another tool has already pieced together from events, and saved: a whole GC, or the graph of a heap.
//
// A source hands each over with an event that has no payload. So it has a time and a process like any other,
// and windows, filters and counts apply to it.
#pragma once

#include <string>
#include <string_view>

#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze::finished {

inline constexpr std::string_view provider_name = "Pvanalyze-Finished";

// `Struct` has a static `name`, which is that of its events.
template <class Struct>
struct Result : FinishedResult {
  static bool matches(const EventType& type) {
    return type.provider == provider_name && type.name == Struct::name;
  }
};

// Calls `handler(event, result)` for each, in the window or not. The result lasts as long as its source.
template <class Struct, class Function>
void on(Dispatcher& events, Function handler) {
  events.subscribe([handler](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    if (!Struct::matches(type)) return std::nullopt;
    const auto pass_on = [handler](const Event& event) {
      if (const auto* result = dynamic_cast<const Struct*>(event.context->finished)) handler(event, *result);
    };
    return Dispatcher::Subscription{pass_on, {Delivery::each, Scope::whole_trace}};
  });
}

// Either text may be empty.
struct Process : Result<Process> {
  static constexpr std::string_view name = "Process";

  std::string process_name;
  std::string command_line;
};

}  // namespace pvanalyze::finished

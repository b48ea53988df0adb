// The events that a subject needs, and how to have them recorded. Each topic is defined in its subject's
// folder.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pvanalyze/schema/clr/description.h"
#include "pvanalyze/symbols/runtimes.h"

namespace pvanalyze {

struct Topic {
  std::string_view name;
  std::string_view event_noun;
  std::string_view providers;  // empty if only Windows records the events
  std::string_view remark;
  bool (*is_about)(const EventType& type, const clr::Description& description);

  // The commands that record the events into an ETL file, where there are any.
  std::string_view perfview_command;
  std::string_view wpr_command;

  std::optional<RuntimeFeature> needs;

  // What to say in place of a command that records them, if none can help on this runtime.
  std::optional<std::string> obstacle(const RuntimeTraits& runtime, const SourceTraits& source) const;

  // The command, for a trace of a kind that `collect` and dotnet-trace do not record.
  std::optional<std::string_view> command_for(const SourceTraits& source) const;
};

inline constexpr std::string_view perfview_runtime_events = "PerfView collect /ClrEvents=Default";

// For Topic::is_about.
template <class... Views>
bool is_any_of(const EventType& type, const clr::Description& /*description*/) {
  return (Views::matches(type) || ...);
}

// The runtime's keywords: 0x1 GC, 0x8 loader, 0x10 JIT, 0x4000 contention, 0x8000 exceptions. The loader's
// and the JIT's events name the frames of code that is gone before the trace ends.
namespace topics {
extern const Topic everything;
}

}  // namespace pvanalyze

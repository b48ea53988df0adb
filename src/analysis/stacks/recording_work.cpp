#include "pvanalyze/analysis/stacks/recording_work.h"

#include <algorithm>
#include <array>

namespace pvanalyze {
namespace {

constexpr auto tracing_prefixes = std::to_array<std::string_view>({
    "System.Diagnostics.Tracing.",
    "System.Diagnostics.DiagnosticSourceEventSource",
    "System.Diagnostics.Dses",
    "System.Diagnostics.Metrics.AggregationManager",
    "System.Diagnostics.Metrics.MetricsEventSource",
    "Microsoft.Extensions.Logging.EventSource.",
});

// It lies on top of the stack of an event that the runtime's library writes, such as a wait for a Lock.
constexpr std::string_view runtime_event_writer = "System.Diagnostics.Tracing.NativeRuntimeEventSource";

}  // namespace

bool is_tracing_type(std::string_view type) {
  return std::any_of(tracing_prefixes.begin(), tracing_prefixes.end(),
                     [type](std::string_view prefix) { return type.starts_with(prefix); });
}

RecordingWork::Role RecordingWork::role_of(FunctionId function) {
  if (roles_.size() <= index_of(function)) roles_.resize(index_of(function) + 1);
  std::optional<Role>& role = roles_[index_of(function)];
  if (role) return *role;
  const FrameName& name = sites_.code().function(function).name;
  role = Role::none;
  if (is_tracing_type(name.type()) && name.type() != runtime_event_writer)
    role = name.method().ends_with("ToAllListeners") ? Role::serves_listeners : Role::traces;
  return *role;
}

bool RecordingWork::includes(SiteId site) {
  if (answers_.size() <= index_of(site)) answers_.resize(index_of(site) + 1);
  std::optional<bool>& answer = answers_[index_of(site)];
  if (!answer) answer = includes(sites_.locations(site));
  return *answer;
}

// The program's own listeners, and its code that a counter calls back, are the program's.
bool RecordingWork::includes(const std::vector<Location>& stack) {
  const auto first_in = [&](Role role) {
    return std::find_if(stack.begin(), stack.end(),
                        [&](const Location& frame) { return role_of(frame.function) == role; });
  };
  const auto tracing = first_in(Role::traces);
  if (tracing == stack.end() || first_in(Role::serves_listeners) != stack.end()) return false;
  return std::none_of(stack.begin(), tracing, [&code = sites_.code()](const Location& frame) {
    return code.is_application(frame.function);
  });
}

}  // namespace pvanalyze

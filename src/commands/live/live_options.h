// The options that `collect` and `monitor` share: which process, for how long, and which events.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/commands/framework/options.h"
#include "pvanalyze/record/recording.h"

namespace pvanalyze {

struct LiveOptions {
  std::optional<int64_t> process_id;
  std::string name;
  std::string socket;
  bool everywhere = false;
  std::vector<std::string> program;
  std::map<std::string, std::string> variables;  // for the program
  std::optional<Milliseconds> duration;
  Milliseconds delay{0};
  Milliseconds patience = record::RecordingPlan().patience;
  bool has_timeout = false;  // the user chose the patience
  std::vector<std::string_view> profiles;
  std::vector<record::Provider> providers;
  std::optional<size_t> buffer_mb;
  bool passes_exit_code = false;

  void declare_target(Options& options);
  void declare_recording(Options& options);

  // Throws UsageError unless exactly one target is given. `other_target` is the command's own way to give
  // one.
  void check_target(std::string_view other_target = {}, bool has_other_target = false) const;

  bool has_target() const;
  bool has_profile(std::string_view profile) const;

  // Throws UsageError for what must not be sent to a runtime.
  record::RecordingPlan plan() const;
};

// A time with a unit or colons. Both throw UsageError, and the second also for 0.
Milliseconds parse_delay(std::string_view option, std::string_view text);
Milliseconds parse_duration(std::string_view option, std::string_view text);

void declare_everywhere(Options& options, bool& everywhere);

}  // namespace pvanalyze

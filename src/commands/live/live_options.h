// The options that `collect` and `monitor` share: which process, for how long, and which events.
#pragma once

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
  bool everywhere = false;
  std::vector<std::string> program;
  std::optional<Milliseconds> duration;
  bool duration_lacks_unit = false;  // and is so short that seconds were probably meant
  Milliseconds delay{0};
  Milliseconds patience = record::RecordingPlan().patience;
  std::vector<std::string_view> profiles;
  std::vector<record::Provider> providers;
  std::optional<size_t> buffer_mb;
  bool passes_exit_code = false;

  void declare_target(Options& options);
  void declare_recording(Options& options);

  // Throws UsageError unless exactly one target is given. `other_target` is the command's own way to give
  // one.
  void check_target(std::string_view other_target = {}, bool has_other_target = false) const;

  bool has_profile(std::string_view profile) const;

  // Throws UsageError for what must not be sent to a runtime.
  record::RecordingPlan plan() const;
};

void declare_everywhere(Options& options, bool& everywhere);

}  // namespace pvanalyze

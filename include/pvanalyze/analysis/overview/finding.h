// Something that stands out in a trace, and the helpers with which a subject states one.
// docs/summary.md lists every finding and its thresholds for users.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pvanalyze/profile/flat_views.h"

namespace pvanalyze {

// The command that looks closer. `summary` adds the trace, and its own window and process.
struct NextStep {
  enum class Reads : uint8_t { same_window, whole_trace, no_trace };

  std::string_view command;
  std::string options;  // text from the trace must have gone through shell_quoted
  Reads reads = Reads::same_window;
};

struct Finding {
  std::string_view code;
  std::string_view title;
  std::string evidence;
  NextStep next;
  // A rough guess at the time involved, by which findings are ranked. One without it comes first.
  std::optional<double> cost_ms;
};

// A finding needs both figures: a size, so that a tiny trace raises nothing, and a share or a rate.
struct Threshold {
  double size;
  double share;

  bool is_reached(double found_size, double found_share) const {
    return found_size >= size && found_share >= share;
  }
};

// The number of characters that a name may take in a finding's evidence.
inline constexpr size_t evidence_name_room = 50;

// A frame's name, shortened to that.
std::string frame_in_evidence(const FrameName& name);

// The same for a row of a profile. A frame of the framework has the application's caller after it.
std::string leaf_in_evidence(const Profile& profile, const FrameTotals& leaf);

// The frame in which most of a profile's weight ends.
struct HeaviestFrame {
  std::string full_name;
  std::string name;  // for evidence
  double amount;
  double percent;
};

std::optional<HeaviestFrame> heaviest_frame(const std::optional<Profile>& profile);

}  // namespace pvanalyze

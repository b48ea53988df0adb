#include "pvanalyze/analysis/findings/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "pvanalyze/analysis/findings/route_handlers.h"
#include "pvanalyze/analysis/stacks/recording_work.h"
#include "pvanalyze/base/numbers.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/profile/flat_views.h"
#include "pvanalyze/symbols/frame.h"

namespace pvanalyze {
namespace {

// For a frame of the framework: " (from Shop.Add)", the application's frame that led there most.
std::string application_caller_text(const Profile& profile, const FrameTotals& leaf) {
  if (profile.frame(leaf.frame).is_application) return "";
  const std::vector<FrameTotals> callers = application_callers_of(profile, leaf.frame);
  if (callers.empty()) return "";
  const std::string name = frame_in_evidence(profile.frame(callers.front().frame).name);
  const double percent = percent_of(callers.front().inclusive.amount, leaf.exclusive.amount);
  constexpr double nearly_all = 95;
  const std::string share = percent < nearly_all ? fmt::format("{:.0f}% ", percent) : "";
  return fmt::format(" ({}from {})", share, name);
}

std::string words_for_leaf(const Profile& profile, const FrameTotals& leaf,
                           const std::optional<FrameName>& place) {
  const FrameName& name = profile.frame(leaf.frame).name;
  if (!place || !place->is_handler()) return frame_in_evidence(name) + application_caller_text(profile, leaf);
  if (is_compiled_expression(name)) return place->full();
  return fmt::format("{} (from {})", frame_in_evidence(name), place->full());
}

}  // namespace

std::string frame_in_evidence(const FrameName& name) {
  if (name.is_handler()) return name.full();
  std::string text = name.shortened(evidence_name_room);
  if (utf16_length(text) <= evidence_name_room) return text;
  return "..." + std::string(last_units(text, evidence_name_room - 3));
}

std::string place_in_evidence(const FrameName& place) {
  return frame_in_evidence(place) + (place.line() ? " at " + place.line()->text() : "");
}

std::string time_in_evidence(double time_ms) {
  return time_ms < 1000 ? fixed(time_ms, 0, " ms") : fixed(time_ms / 1000, 1, " s");
}

std::vector<HeavyFrame> heavy_frames(const Survey& survey, const std::vector<OriginWeight>& weights,
                                     RuntimeFrames runtime_frames) {
  constexpr size_t most_frames = 4;
  CallSites& sites = survey.sites();
  ProfileBuilder builder(sites.code(), Unit::count, runtime_frames);
  const Profile& profile = builder.profile();
  RecordingWork recording(sites);
  HashMap<FrameId, std::vector<OriginWeight>> by_leaf;
  double total = 0;
  for (const OriginWeight& entry : weights) {
    total += entry.weight.amount;
    const std::optional<PathId> path = builder.path_of(sites, entry.origin);
    if (!path || recording.includes(entry.origin.site)) continue;
    builder.profile().add_weight(*path, entry.weight);
    by_leaf[profile.frames(*path).back()].push_back(entry);
  }
  std::vector<HeavyFrame> heavy;
  for (const FrameTotals& leaf : top_frames(profile, Ranking::exclusive)) {
    if (leaf.exclusive.is_zero() || heavy.size() == most_frames) break;
    const Frame& frame = profile.frame(leaf.frame);
    if (frame.name.full() == unnamed_frame) continue;
    const std::optional<FrameName> place = place_of(survey, by_leaf[leaf.frame]);
    heavy.push_back({frame, words_for_leaf(profile, leaf, place), leaf.exclusive.amount,
                     percent_of(leaf.exclusive.amount, total), place});
  }
  return heavy;
}

bool may_have_names(const Survey& survey, const Origin& origin) {
  return survey.sites().code().can_name(origin.thread.process) || survey.pass().damage.truncated;
}

std::optional<FrameName> place_of(const Survey& survey, const Origin& origin) {
  return place_of(survey, {{origin, {1, 1}}});
}

std::optional<FrameName> place_of(const Survey& survey, const std::vector<OriginWeight>& weights) {
  CallSites& sites = survey.sites();
  ProfileBuilder builder(sites.code(), Unit::count, RuntimeFrames::none,
                         {.grouping = Grouping::line, .app = true});
  for (const auto& [origin, weight] : weights) {
    if (may_have_names(survey, origin)) builder.add(sites, origin, weight);
  }
  const Profile& profile = builder.profile();
  std::vector<FrameTotals> lines = top_frames(profile, Ranking::exclusive);
  std::erase_if(lines, [&profile](const FrameTotals& line) {
    return line.exclusive.is_zero() || !profile.frame(line.frame).is_application;
  });
  if (lines.empty()) return route_handler_of(survey, weights);
  HashMap<std::string, double> by_method;
  for (const FrameTotals& line : lines) by_method[profile.name(line.frame)] += line.exclusive.amount;
  rank_by(lines, [&](const FrameTotals& line) {
    return std::pair(by_method[profile.name(line.frame)], profile.frame(line.frame).name.line().has_value());
  });
  return profile.frame(lines.front().frame).name;
}

}  // namespace pvanalyze

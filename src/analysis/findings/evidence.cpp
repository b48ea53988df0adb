#include "pvanalyze/analysis/findings/evidence.h"

#include <fmt/format.h>

#include <vector>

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

}  // namespace

std::string frame_in_evidence(const FrameName& name) {
  return std::string(last_units(name.shortened(evidence_name_room), evidence_name_room));
}

std::string leaf_in_evidence(const Profile& profile, const FrameTotals& leaf) {
  return frame_in_evidence(profile.frame(leaf.frame).name) + application_caller_text(profile, leaf);
}

std::optional<HeaviestFrame> heaviest_frame(const std::optional<Profile>& profile) {
  if (!profile || profile->total().samples == 0) return std::nullopt;
  const FrameTotals top = top_frames(*profile, Ranking::exclusive).front();
  const FrameName& name = profile->frame(top.frame).name;
  return HeaviestFrame{name.full(), leaf_in_evidence(*profile, top), top.exclusive.amount,
                       percent_of(top.exclusive.amount, profile->total().amount)};
}

std::optional<FrameName> place_of(CallSites& sites, const Origin& origin) {
  return place_of(sites, {{origin, {1, 1}}});
}

std::optional<FrameName> place_of(CallSites& sites, const std::vector<OriginWeight>& weights) {
  const Profile profile = build_profile(sites, weights, Unit::count, RuntimeFrames::none,
                                        {.grouping = Grouping::line, .app = true});
  std::vector<FrameTotals> lines = top_frames(profile, Ranking::exclusive);
  std::erase_if(lines, [&profile](const FrameTotals& line) {
    return line.exclusive.is_zero() || !profile.frame(line.frame).is_application;
  });
  if (lines.empty()) return std::nullopt;
  HashMap<std::string, double> by_method;
  for (const FrameTotals& line : lines) by_method[profile.name(line.frame)] += line.exclusive.amount;
  rank_by(lines, [&](const FrameTotals& line) {
    return std::pair(by_method[profile.name(line.frame)], profile.frame(line.frame).name.line().has_value());
  });
  return profile.frame(lines.front().frame).name;
}

}  // namespace pvanalyze

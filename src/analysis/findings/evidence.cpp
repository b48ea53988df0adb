#include "pvanalyze/analysis/findings/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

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

// The one under more than half of the weight.
std::optional<FunctionId> route_stub_of(CallSites& sites, const std::vector<OriginWeight>& weights) {
  const auto name_of = [&code = sites.code()](FunctionId function) -> const FrameName& {
    return code.function(function).name;
  };
  const auto is_stub_and_server = [&name_of](FunctionId callee, FunctionId caller) {
    return name_of(callee).method().starts_with("lambda_method") &&
           name_of(caller).module().starts_with("Microsoft.AspNetCore.");
  };
  OrderedMap<FunctionId, double> amounts;
  double total = 0;
  for (const auto& [origin, weight] : weights) {
    total += weight.amount;
    const std::vector<FunctionId>& methods = sites.methods(origin.site);
    const auto stub = std::adjacent_find(methods.begin(), methods.end(), is_stub_and_server);
    if (stub != methods.end()) amounts[*stub] += weight.amount;
  }
  for (const auto& [stub, amount] : amounts) {
    if (amount > total / 2) return stub;
  }
  return std::nullopt;
}

}  // namespace

std::string frame_in_evidence(const FrameName& name) {
  return std::string(last_units(name.shortened(evidence_name_room), evidence_name_room));
}

std::string place_in_evidence(const FrameName& place) {
  return frame_in_evidence(place) + (place.line() ? " at " + place.line()->text() : "");
}

std::string time_in_evidence(double time_ms) {
  return time_ms < 1000 ? fixed(time_ms, 0, " ms") : fixed(time_ms / 1000, 1, " s");
}

std::vector<HeavyFrame> heavy_frames(CallSites& sites, const std::vector<OriginWeight>& weights,
                                     RuntimeFrames runtime_frames) {
  constexpr size_t most_frames = 4;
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
    heavy.push_back({frame, frame_in_evidence(frame.name) + application_caller_text(profile, leaf),
                     leaf.exclusive.amount, percent_of(leaf.exclusive.amount, total),
                     place_of(sites, by_leaf[leaf.frame])});
    if (!heavy.back().place) heavy.back().route_stub = route_stub_of(sites, by_leaf[leaf.frame]);
  }
  return heavy;
}

std::optional<FrameName> place_of(CallSites& sites, const Origin& origin) {
  return place_of(sites, {{origin, {1, 1}}});
}

std::optional<FrameName> place_of(CallSites& sites, const std::vector<OriginWeight>& weights) {
  ProfileBuilder builder(sites.code(), Unit::count, RuntimeFrames::none,
                         {.grouping = Grouping::line, .app = true});
  for (const auto& [origin, weight] : weights) {
    // Asking for the names of a trace that has none would only raise a warning.
    if (sites.code().can_name(origin.thread.process)) builder.add(sites, origin, weight);
  }
  const Profile& profile = builder.profile();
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

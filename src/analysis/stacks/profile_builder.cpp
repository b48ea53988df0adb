#include "pvanalyze/analysis/stacks/profile_builder.h"

#include <utility>

#include "pvanalyze/symbols/application.h"
#include "pvanalyze/symbols/source_lines.h"

namespace pvanalyze {

ProfileBuilder::ProfileBuilder(CodeMap& code, Unit unit, RuntimeFrames runtime_frames, ProfileOptions options)
    : code_(code), runtime_frames_(runtime_frames), options_(std::move(options)), profile_(unit) {}

std::optional<PathId> ProfileBuilder::path_of(CallSites& sites, const Origin& origin) {
  if (!accepts_thread(origin.thread.thread) || !sites.is_selected(origin.site)) return std::nullopt;
  // A plain number, since there can be millions.
  constexpr PathId not_asked{UINT32_MAX};
  constexpr PathId rejected{UINT32_MAX - 1};
  if (site_paths_.size() <= index_of(origin.site)) site_paths_.resize(index_of(origin.site) + 1, not_asked);
  PathId& path = options_.by_thread ? thread_paths_.try_emplace(origin, not_asked).first.value()
                                    : site_paths_[index_of(origin.site)];
  if (path == not_asked) path = path_of(sites, origin, sites.locations(origin.site)).value_or(rejected);
  return path == rejected ? std::nullopt : std::optional(path);
}

std::optional<PathId> ProfileBuilder::path_of(CallSites& sites, const Origin& origin,
                                              const std::vector<Location>& locations) {
  if (!accepts_thread(origin.thread.thread) || !sites.is_selected(origin.site)) return std::nullopt;
  if (!options_.by_thread) return path_of(locations);
  const FrameId root =
      profile_.add_frame({FrameName::of_label(sites.thread_names().title_of(origin.thread))});
  thread_frames_[root] = origin.thread.thread;
  return path_of(locations, root);
}

std::optional<PathId> ProfileBuilder::path_of(const std::vector<Location>& locations,
                                              std::optional<FrameId> root) {
  const std::optional<size_t> kept = count_kept(locations);
  if (!kept) return std::nullopt;
  std::vector<FrameId>& frames = path_;
  frames.clear();
  if (root) frames.push_back(*root);
  const bool is_cut = *kept > 0 && locations[*kept - 1].function == FunctionId::truncated;
  if (is_cut) frames.push_back(profile_.add_frame({FrameName::of_label(truncated_frame)}));

  const size_t root_count = frames.size();
  for (size_t at = *kept - (is_cut ? 1 : 0); at-- > 0;) {
    const Treatment& treatment = treatment_of(locations[at].function);
    if (!treatment.frame) continue;
    const bool repeats_group = !keeps_methods() && !frames.empty() && frames.back() == *treatment.frame;
    const FunctionId callee = at > 0 ? locations[at - 1].function : FunctionId::unnamed;
    if (!repeats_group) frames.push_back(with_line(*treatment.frame, locations[at], callee));
  }
  if (frames.size() == root_count && options_.app) {
    if (is_cut) frames.pop_back();
    frames.push_back(profile_.add_frame({FrameName::of_label(no_application_frame)}));
    return profile_.add_path(path_);
  }
  if (frames.size() == root_count) frames.push_back(frame_for(FunctionId::unnamed));
  return profile_.add_path(path_);
}

// How many of the innermost frames are left by `benchmark` and `root`. Nothing if a filter rejects the stack.
std::optional<size_t> ProfileBuilder::count_kept(const std::vector<Location>& locations) {
  size_t count = locations.size();
  if (!options_.may_reject_frames()) return count;
  const auto treatment_at = [&](size_t at) { return treatment_of(locations[at].function); };
  bool has_focus = options_.focus.empty();
  for (size_t at = 0; at < count; ++at) has_focus = treatment_at(at).is_focus || has_focus;
  if (!has_focus) return std::nullopt;

  bool has_frame = false;
  for (size_t at = 0; options_.benchmark && at < count; ++at) {
    const Treatment treatment = treatment_at(at);
    if (treatment.harness_role == HarnessRole::engine) return std::nullopt;
    if (treatment.harness_role == HarnessRole::invoker) {
      if (!has_frame) return std::nullopt;
      count = at;
    }
    has_frame = has_frame || treatment.harness_role == HarnessRole::none;
  }
  if (options_.root.empty()) return count;
  while (count > 0 && !treatment_at(count - 1).is_root) --count;
  return count > 0 ? std::optional(count) : std::nullopt;
}

bool ProfileBuilder::accepts(CallSites& sites, const Origin& origin) {
  if (options_.may_reject_frames()) return path_of(sites, origin).has_value();
  return accepts_thread(origin.thread.thread) && sites.is_selected(origin.site);
}

void ProfileBuilder::add(CallSites& sites, const Origin& origin, const Weight& weight) {
  if (const std::optional<PathId> path = path_of(sites, origin)) profile_.add_weight(*path, weight);
}

const ProfileBuilder::Treatment& ProfileBuilder::treatment_of(FunctionId function) {
  if (treatments_.size() <= index_of(function)) treatments_.resize(index_of(function) + 1);
  std::optional<Treatment>& treatment = treatments_[index_of(function)];
  if (treatment) return *treatment;

  const FrameName& name = code_.function(function).name;
  const FrameRoles roles = roles_of(name);
  const bool is_runtime_frame = (runtime_frames_ == RuntimeFrames::exception_dispatch &&
                                 (roles.dispatches_exceptions || roles.rethrows)) ||
                                (runtime_frames_ == RuntimeFrames::lock_taking && roles.takes_locks);
  const auto is_found_by = [&name](const NamePatterns& patterns) {
    return !patterns.empty() &&
           name.matches([&patterns](std::string_view form) { return patterns.finds(form); });
  };
  treatment = Treatment{std::nullopt, is_found_by(options_.focus), is_found_by(options_.root),
                        options_.benchmark ? harness_role_of(name) : HarnessRole::none};
  const bool is_folded = is_found_by(options_.hide) || treatment->harness_role != HarnessRole::none ||
                         (options_.app && !is_of_application(function));
  const bool is_noise = roles.is_anonymous || roles.is_poll || is_runtime_frame;
  if (!is_noise && (!is_folded || treatment->is_root)) treatment->frame = frame_for(function);
  return *treatment;
}

bool ProfileBuilder::is_of_application(FunctionId id) {
  const Function& function = code_.function(id);
  const Module& module = code_.module(function.module);
  const auto [is_platform, is_new] = platform_modules_.try_emplace(function.module);
  if (is_new) is_platform.value() = holds_only_platform_code(module) || code_.is_package(function.module);
  return !is_platform->second && code_.is_application(id);
}

FrameId ProfileBuilder::frame_for(FunctionId function) {
  const auto add = [&](FrameName label, std::string group) {
    return profile_.add_frame({std::move(label), std::move(group), is_of_application(function)});
  };
  const FrameName& name = code_.function(function).name;
  const bool is_unnamed = function == FunctionId::unnamed;
  const std::string group(is_unnamed ? "" : name.module());
  const bool is_label = name.kind() == FrameName::Kind::label;
  if (keeps_methods() || is_label) return add(name, group);
  if (!is_unnamed && options_.grouping == Grouping::module) return add(FrameName::of_label(group), group);
  if (name.kind() != FrameName::Kind::method)
    return profile_.add_frame({FrameName::of_label("[Native/Unknown]")});
  return add(FrameName::of_label(name.name_space().empty() ? "[Global]" : name.name_space()), group);
}

FrameId ProfileBuilder::with_line(FrameId method, const Location& location, FunctionId callee) {
  if (options_.grouping != Grouping::line || code_.lines() == nullptr) return method;
  const std::optional<SourceLine>& line = code_.lines()->find(location, callee);
  if (!line) return method;
  Frame frame = profile_.frame(method);
  frame.name = frame.name.at(*line);
  return profile_.add_frame(frame);
}

Profile build_profile(CallSites& sites, const std::vector<OriginWeight>& weights, Unit unit,
                      RuntimeFrames runtime_frames, ProfileOptions options) {
  ProfileBuilder builder(sites.code(), unit, runtime_frames, std::move(options));
  for (const OriginWeight& entry : weights) builder.add(sites, entry.origin, entry.weight);
  return std::move(builder.profile());
}

}  // namespace pvanalyze

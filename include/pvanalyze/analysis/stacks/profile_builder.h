// Turns call sites into the stacks of a Profile: it names them, drops the frames that would only get in the
// way, and applies the user's filters.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pvanalyze/analysis/stacks/benchmark.h"
#include "pvanalyze/analysis/stacks/call_sites.h"
#include "pvanalyze/base/name_pattern.h"
#include "pvanalyze/symbols/frame_roles.h"

namespace pvanalyze {

// `line` is the same as `method` where the line is unknown.
enum class Grouping : uint8_t { method, module, name_space, line };

// The runtime's frames that stand between an event and the code that caused it.
enum class RuntimeFrames : uint8_t { none, exception_dispatch, lock_taking };

struct ProfileOptions {
  Grouping grouping = Grouping::method;
  bool by_thread = false;  // gives each stack its thread as the outermost frame
  std::optional<ThreadId> thread;
  NamePatterns focus;      // keeps only the stacks with such a frame
  NamePatterns hide;       // folds such frames into their callers
  NamePatterns root;       // keeps those stacks too, from the outermost such frame on
  bool app = false;        // folds all frames but the application's
  bool benchmark = false;  // cuts off BenchmarkDotNet's harness

  bool may_reject_frames() const { return !focus.empty() || !root.empty() || benchmark; }
};

// With `app`, it stands for the stacks that have none.
inline constexpr std::string_view no_application_frame = "[no application frame]";

class ProfileBuilder {
 public:
  ProfileBuilder(CodeMap& code, Unit unit, RuntimeFrames runtime_frames = RuntimeFrames::none,
                 ProfileOptions options = {});

  // Nothing if the filters reject it.
  std::optional<PathId> path_of(CallSites& sites, const Origin& origin);
  // For a stack that was put together. The origin decides only its thread, and whether it is selected.
  std::optional<PathId> path_of(CallSites& sites, const Origin& origin,
                                const std::vector<Location>& locations);
  std::optional<PathId> path_of(const std::vector<Location>& locations, std::optional<FrameId> root = {});

  bool accepts(CallSites& sites, const Origin& origin);
  void add(CallSites& sites, const Origin& origin, const Weight& weight);

  Profile& profile() { return profile_; }

  // Which thread each outermost frame stands for, with `by_thread`.
  const HashMap<FrameId, ThreadId>& thread_frames() const { return thread_frames_; }

 private:
  struct Treatment {
    std::optional<FrameId> frame;  // none if it is dropped
    bool is_focus = false;
    bool is_root = false;
    HarnessRole harness_role = HarnessRole::none;
  };

  bool accepts_thread(ThreadId thread) const { return options_.thread.value_or(thread) == thread; }
  std::optional<size_t> count_kept(const std::vector<Location>& locations);
  const Treatment& treatment_of(FunctionId function);
  bool is_of_application(FunctionId id);
  FrameId frame_for(FunctionId function);
  FrameId with_line(FrameId method, const Location& location, FunctionId callee);
  bool keeps_methods() const {
    return options_.grouping == Grouping::method || options_.grouping == Grouping::line;
  }

  CodeMap& code_;
  RuntimeFrames runtime_frames_;
  ProfileOptions options_;
  Profile profile_;
  std::vector<std::optional<Treatment>> treatments_;  // by function
  HashMap<ModuleId, bool> platform_modules_;
  // The answers of `path_of`: by site, or with `by_thread` by origin.
  std::vector<PathId> site_paths_;
  HashMap<Origin, PathId> thread_paths_;
  HashMap<FrameId, ThreadId> thread_frames_;

  std::vector<FrameId> path_;
};

// The weights that an analyzer found, ready to be made into a profile.
struct OriginWeight {
  Origin origin;
  Weight weight;
};

// Those of all the rows together.
template <class Row>
std::vector<OriginWeight> origins_of(const std::vector<Row>& rows) {
  std::vector<OriginWeight> origins;
  for (const Row& row : rows) origins.insert(origins.end(), row.origins.begin(), row.origins.end());
  return origins;
}

Profile build_profile(CallSites& sites, const std::vector<OriginWeight>& weights, Unit unit,
                      RuntimeFrames runtime_frames = RuntimeFrames::none, ProfileOptions options = {});

}  // namespace pvanalyze

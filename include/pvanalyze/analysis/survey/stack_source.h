// A way to weigh the stacks of a trace, as `--stack-source` chooses it: by CPU time, by bytes, and so on.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/stacks/cpu_basis.h"
#include "pvanalyze/analysis/stacks/profile_builder.h"
#include "pvanalyze/analysis/survey/topic.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

class StackAnalyzer;
struct StackRequest;

struct StackSource {
  std::string_view name;
  std::string_view title;    // "CPU", as in "CPU Call Tree"
  std::string_view measure;  // "CPU Time", as in "Total CPU Time"
  Unit unit;
  const Topic* topic;
  std::unique_ptr<StackAnalyzer> (*make)(Dispatcher& events, const TraceHeader& header,
                                         const StackRequest& request);
  RuntimeFrames runtime_frames = RuntimeFrames::none;
  bool weighs_samples = false;  // only then do its tracks have a time axis
  bool has_types = false;       // it follows StackRequest::type
  bool has_rethrows = false;    // it follows StackRequest::with_rethrows
};

struct StackRequest {
  const StackSource* source = nullptr;
  std::string type;  // of allocations or exceptions: only those with this in their name
  ProfileOptions options;
  bool with_tracks = false;
  bool with_rethrows = false;
};

struct Stacks {
  StackSource source;
  Profile profile;
  double trace_duration_ms = 0;
  std::optional<double> waiting_ms;          // among the samples that pass the filters
  HashMap<FrameId, ThreadId> thread_frames;  // with `by_thread`
  std::vector<Track> tracks;                 // if they were asked for
  double unfiltered_amount = 0;       // of the window, with the stacks that the request's filters leave out
  std::optional<CpuBasis> cpu_basis;  // if they are weighed by samples
  bool has_lines = false;             // the trace stores source lines, or PDBs were given
  bool has_stopping_places = false;   // innermost frames were left without a line: see AddressKind

  bool is_time() const { return profile.unit() == Unit::milliseconds; }
  bool leaves_out_waiting() const { return source.name == "cpu"; }
  double percent(const Weight& weight) const { return percent_of(weight.amount, profile.total().amount); }
};

// A source derives from it, and makes its own analyzer in its constructor.
class StackAnalyzer : Analyzer {
 public:
  StackAnalyzer(Dispatcher& events, const StackRequest& request);
  virtual ~StackAnalyzer() = default;

  CallSites& sites() { return sites_; }

  // Call it once, after the pass.
  Stacks finish(double duration_ms);

 protected:
  // Gives its stacks to `add`, or to the builder itself, and fills in what else it knows of `stacks`.
  virtual void weigh(Stacks& stacks) = 0;

  const StackRequest& request() const { return request_; }
  const Remarks& remarks() const { return remarks_; }
  ProfileBuilder& builder() { return builder_; }

  // For sums without times. On a track, their stacks are laid end to end.
  void add(const std::vector<OriginWeight>& weights, Stacks& stacks);
  void add_to_track(const Origin& origin, double end, double length);
  void add_to_track(ThreadKey thread, double end, double length, PathId path);

 private:
  StackRequest request_;
  const Remarks& remarks_;
  CallSites sites_;
  ProfileBuilder builder_;
  OrderedMap<ThreadKey, Track> tracks_;
};

template <class Type>
std::unique_ptr<StackAnalyzer> make_stack_analyzer(Dispatcher& events, const TraceHeader& header,
                                                   const StackRequest& request) {
  return std::make_unique<Type>(events, header, request);
}

}  // namespace pvanalyze

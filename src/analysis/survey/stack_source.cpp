#include "pvanalyze/analysis/survey/stack_source.h"

#include <utility>

namespace pvanalyze {

StackAnalyzer::StackAnalyzer(Dispatcher& events, const StackRequest& request)
    : request_(request),
      remarks_(events.remarks()),
      sites_(events),
      builder_(sites_.code(), request.source->unit, request.source->runtime_frames, request.options) {}

Stacks StackAnalyzer::finish(double duration_ms) {
  Stacks stacks{*request_.source, Profile(request_.source->unit), duration_ms};
  weigh(stacks);
  stacks.profile = std::move(builder_.profile());
  stacks.thread_frames = builder_.thread_frames();
  for (auto& [thread, track] : tracks_) {
    track.process = static_cast<int64_t>(thread.process);
    track.thread = static_cast<int64_t>(thread.thread);
    track.name = sites_.thread_names().title_of(thread);
    stacks.tracks.push_back(std::move(track));
  }
  return stacks;
}

void StackAnalyzer::add(const std::vector<OriginWeight>& weights, Stacks& stacks) {
  for (const auto& [origin, weight] : weights) {
    stacks.unfiltered_amount += weight.amount;
    builder_.add(sites_, origin, weight);
    if (request_.with_tracks) add_to_track(origin, 0, weight.amount);
  }
}

void StackAnalyzer::add_to_track(const Origin& origin, double end, double length) {
  if (const std::optional<PathId> path = builder_.path_of(sites_, origin))
    add_to_track(origin.thread, end, length, *path);
}

void StackAnalyzer::add_to_track(ThreadKey thread, double end, double length, PathId path) {
  if (length > 0) tracks_[thread].append(end, length, path);
}

}  // namespace pvanalyze

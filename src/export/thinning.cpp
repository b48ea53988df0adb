#include "pvanalyze/export/thinning.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace pvanalyze {
namespace {

size_t count_bars(const Profile& profile, const std::vector<Track>& tracks) {
  size_t bars = 0;
  for (const Track& track : tracks) {
    const Track::Span* previous = nullptr;
    for (const Track::Span& span : track.spans)
      bars += profile.frames(span.path).size() - frames_kept(profile, std::exchange(previous, &span), span);
  }
  return bars;
}

// Finds the span that holds a given amount of a track's weight. The amounts must not fall.
class WeightCursor {
 public:
  explicit WeightCursor(const Track& track) : spans_(track.spans) {}

  const Track::Span& span_at(double weight) {
    for (; index_ + 1 < spans_.size() && passed_ + length() < weight; ++index_) passed_ += length();
    return spans_[index_];
  }

  double time_at(double weight) {
    const Track::Span& span = span_at(weight);
    return span.begin + (weight - passed_);
  }

 private:
  double length() const { return spans_[index_].end - spans_[index_].begin; }

  const std::vector<Track::Span>& spans_;
  size_t index_ = 0;
  double passed_ = 0;  // the weight of the spans before that one
};

// Each step takes the stack at one place within it. That place moves on by the golden ratio, since a fixed
// one could hit the same part of a program's loop every time.
Track resampled(const Track& track, double step) {
  constexpr double golden_ratio = 0.6180339887498949;
  Track thin{.name = track.name, .process = track.process, .thread = track.thread};
  WeightCursor cursor(track);
  for (size_t index = 0; static_cast<double>(index) * step < track.weight; ++index) {
    const double begin = static_cast<double>(index) * step;
    const double length = std::min(step, track.weight - begin);
    const double place = std::fmod(0.5 + static_cast<double>(index) * golden_ratio, 1.0);
    const PathId path = cursor.span_at(begin + place * length).path;
    thin.append(cursor.time_at(begin + length), length, path);
  }
  return thin;
}

}  // namespace

size_t frames_kept(const Profile& profile, const Track::Span* previous, const Track::Span& span) {
  if (previous == nullptr || span.begin > previous->end) return 0;
  const Path before = profile.frames(previous->path);
  const Path frames = profile.frames(span.path);
  return static_cast<size_t>(std::mismatch(before.begin(), before.end(), frames.begin(), frames.end()).first -
                             before.begin());
}

std::optional<double> thin_tracks(const Profile& profile, std::vector<Track>& tracks, size_t most_bars) {
  size_t bars = count_bars(profile, tracks);
  if (bars <= most_bars) return std::nullopt;
  double weight = 0;
  double spans = 0;
  double heaviest = 0;
  for (const Track& track : tracks) {
    weight += track.weight;
    spans += static_cast<double>(track.spans.size());
    heaviest = std::max(heaviest, track.weight);
  }
  if (!std::isfinite(weight) || weight <= 0) return std::nullopt;

  // Longer steps share fewer frames with their neighbours, so the first guess is often too short.
  constexpr double margin = 1.2;
  double step = weight / spans;
  std::vector<Track> thin;
  do {
    step *= margin * static_cast<double>(bars) / static_cast<double>(most_bars);
    thin.clear();
    for (const Track& track : tracks) thin.push_back(resampled(track, step));
    bars = count_bars(profile, thin);
  } while (bars > most_bars && step < heaviest);
  std::erase_if(thin, [](const Track& track) { return track.spans.empty(); });  // those without weight
  tracks = std::move(thin);
  return step;
}

std::optional<double> weight_too_light(const CallTree& tree, size_t most_bars) {
  std::vector<double> weights;
  tree.walk(
      [&weights](const CallTree::Node& node, size_t /*depth*/) { weights.push_back(node.inclusive.amount); },
      [](const CallTree::Node& /*node*/) {});
  if (weights.size() <= most_bars) return std::nullopt;
  const auto first_left_out = weights.begin() + static_cast<std::ptrdiff_t>(most_bars);
  std::nth_element(weights.begin(), first_left_out, weights.end(), std::greater<>());
  return *first_left_out;
}

}  // namespace pvanalyze

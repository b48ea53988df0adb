#include "pvanalyze/profile/flat_views.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

class FrameTally {
 public:
  explicit FrameTally(const Profile& profile)
      : profile_(profile), totals_(profile.frame_count()), last_stacks_(profile.frame_count()) {}

  // `stack` numbers the stacks from 1, so that a frame which recurs in one is counted once.
  void add(FrameId frame, size_t stack, const Weight& weight, bool is_exclusive) {
    FrameTotals& totals = totals_[index_of(frame)];
    totals.frame = frame;
    if (std::exchange(last_stacks_[index_of(frame)], stack) != stack) totals.inclusive += weight;
    if (is_exclusive) totals.exclusive += weight;
  }

  std::vector<FrameTotals> ranked(Ranking ranking) && {
    std::erase_if(totals_, [](const FrameTotals& totals) { return totals.inclusive.is_zero(); });
    const auto key = [&](const FrameTotals& totals) {
      const bool by_exclusive = ranking == Ranking::exclusive;
      return std::tuple(-(by_exclusive ? totals.exclusive : totals.inclusive).amount,
                        -(by_exclusive ? totals.inclusive : totals.exclusive).amount,
                        std::string_view(profile_.name(totals.frame)));
    };
    sort_by(totals_, key);
    return std::move(totals_);
  }

 private:
  const Profile& profile_;
  std::vector<FrameTotals> totals_;
  std::vector<size_t> last_stacks_;
};

}  // namespace

std::vector<FrameTotals> top_frames(const Profile& profile, Ranking ranking) {
  FrameTally tally(profile);
  size_t stack = 0;
  profile.for_each_stack([&](Path frames, const Weight& weight) {
    ++stack;
    for (const FrameId& frame : frames) tally.add(frame, stack, weight, &frame == &frames.back());
  });
  return std::move(tally).ranked(ranking);
}

std::vector<FrameTotals> find_frames(const Profile& profile, std::string_view wanted) {
  const auto those_that = [all = top_frames(profile, Ranking::inclusive), &profile](auto accepts) {
    std::vector<FrameTotals> found;
    std::copy_if(all.begin(), all.end(), std::back_inserter(found),
                 [&](const FrameTotals& row) { return accepts(profile.frame(row.frame).name); });
    return found;
  };
  std::vector<FrameTotals> found =
      those_that([wanted](const FrameName& name) { return name.full() == wanted; });
  if (!found.empty()) return found;
  found = those_that([wanted](const FrameName& name) { return name.display() == wanted; });
  if (!found.empty()) return found;
  return those_that([wanted](const FrameName& name) {
    return name.matches([wanted](std::string_view form) { return contains_ignoring_case(form, wanted); });
  });
}

Neighbours neighbours_of(const Profile& profile, FrameId focus) {
  FrameTally callers(profile);
  FrameTally callees(profile);
  size_t stack = 0;
  profile.for_each_stack([&](Path frames, const Weight& weight) {
    ++stack;
    for (size_t at = 0; at < frames.size(); ++at) {
      if (frames[at] != focus) continue;
      if (at > 0) callers.add(frames[at - 1], stack, weight, at + 1 == frames.size());
      if (at + 1 < frames.size()) callees.add(frames[at + 1], stack, weight, at + 2 == frames.size());
    }
  });
  return {std::move(callers).ranked(Ranking::inclusive), std::move(callees).ranked(Ranking::inclusive)};
}

std::vector<FrameTotals> application_callers_of(const Profile& profile, FrameId leaf) {
  OrderedMap<FrameId, Weight> weights;
  profile.for_each_stack([&](Path frames, const Weight& weight) {
    if (frames.back() != leaf) return;
    const auto caller = std::find_if(frames.rbegin(), frames.rend(),
                                     [&](FrameId id) { return profile.frame(id).is_application; });
    if (caller != frames.rend()) weights[*caller] += weight;
  });
  std::vector<FrameTotals> callers;
  for (const auto& [frame, weight] : weights) callers.push_back({frame, {}, weight});
  rank_by(callers, [](const FrameTotals& caller) { return caller.inclusive.amount; });
  return callers;
}

std::vector<WeightedStack> top_stacks(const Profile& profile) {
  std::vector<WeightedStack> stacks;
  profile.for_each_stack([&](Path frames, const Weight& weight) { stacks.push_back({frames, weight}); });
  rank_by(stacks, [](const WeightedStack& stack) { return stack.weight.amount; });
  return stacks;
}

}  // namespace pvanalyze

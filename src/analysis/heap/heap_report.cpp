#include "pvanalyze/analysis/heap/heap_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/symbols/source_name.h"

namespace pvanalyze {
namespace {

// A type's id is an address. A process id alone proves nothing: in a container every run is process 1.
bool share_type_ids(const HeapSnapshot& snapshot, const HeapSnapshot& base) {
  if (!snapshot.has_type_ids || !base.has_type_ids || snapshot.totals.process != base.totals.process)
    return false;
  HashMap<uint64_t, std::string_view> names;
  for (const HeapType& type : base.types) names[type.id] = type.name;
  size_t shared = 0;
  for (const HeapType& type : snapshot.types) {
    const auto found = names.find(type.id);
    if (found == names.end()) continue;
    if (!type.name.empty() && !found->second.empty() && type.name != found->second) return false;
    ++shared;
  }
  return 2 * shared >= std::min(snapshot.types.size(), base.types.size());
}

// A trace has List`1[Order] where a .gcdump has List<Order>.
std::string name_in_any_spelling(std::string_view name) {
  std::string key;
  for (bool is_arity = false; const char letter : name) {
    is_arity = letter == '`' || (is_arity && letter >= '0' && letter <= '9');
    if (!is_arity) key += letter == '<' ? '[' : (letter == '>' ? ']' : letter);
  }
  return key;
}

uint64_t bytes_of_recording(const HeapSnapshot& snapshot) {
  uint64_t bytes = 0;
  for (const HeapType& type : snapshot.types) bytes += type.of_recording.bytes;
  return bytes;
}

int64_t heap_change(uint64_t after, uint64_t before) {
  return static_cast<int64_t>(after - before);
}

class HeapComparison {
 public:
  HeapComparison(const HeapSnapshot& snapshot, const HeapSnapshot* base)
      : snapshot_(snapshot), base_(base), by_name_(base != nullptr && !share_type_ids(snapshot, *base)) {
    // It never shrinks, so if it is gone, the later snapshot merely lacks the names that tell it.
    sets_recording_aside_ = compares_graphs() && bytes_of_recording(snapshot) > 0;
    group_of_ = add_types(snapshot, &Group::now);
    if (base != nullptr) base_group_of_ = add_types(*base, &Group::before);
    choose_paths();
  }

  HeapReport report(const HeapQuery& query) const {
    HeapReport report{.is_matched_by_name = by_name_ && snapshot_.has_type_ids && base_->has_type_ids};
    if (sets_recording_aside_)
      report.growth_of_recording = heap_change(bytes_of_recording(snapshot_), bytes_of_recording(*base_));
    std::vector<const Group*> chosen;
    for (const Group& group : groups_) {
      if (group.name.empty()) report.unnamed_objects += group.now.all.count;
      if (query.type.empty() || type_name_contains(group.label(), query.type)) chosen.push_back(&group);
    }
    report.matching_types = chosen.size();
    rank_by(chosen, [this](const Group* group) { return rank_of(*group); });
    keep_top(chosen, query.top);
    for (const Group* group : chosen) report.rows.push_back(row_of(*group));
    return report;
  }

 private:
  // Of one snapshot.
  struct Side {
    HeapSums all;
    HeapSums compared;
  };

  // The first measure decides, and the second breaks ties.
  struct Best {
    std::optional<uint32_t> step;
    std::pair<int64_t, int64_t> measures;

    void consider(uint32_t other_step, std::pair<int64_t, int64_t> other_measures) {
      if (!step || other_measures > measures) *this = {other_step, other_measures};
    }
  };

  // What becomes one row: a type, or all the types of one name.
  struct Group {
    uint64_t id = 0;
    std::string name;
    Side now;
    Side before;
    Best commonest;
    Best heaviest;

    int64_t change(uint64_t HeapSums::*sum) const {
      return heap_change(now.compared.*sum, before.compared.*sum);
    }

    std::string label() const { return name.empty() ? fmt::format("Type({:#x})", id) : name; }
  };

  bool compares_graphs() const {
    return base_ != nullptr && base_->totals.is_whole && snapshot_.totals.is_whole;
  }

  // Returns the group of each type. A group takes its name from whichever snapshot has one.
  std::vector<uint32_t> add_types(const HeapSnapshot& snapshot, Side Group::*side) {
    std::vector<uint32_t> group_of;
    for (const HeapType& type : snapshot.types) {
      group_of.push_back(keys_.intern(by_name_ && !type.name.empty() ? name_in_any_spelling(type.name)
                                                                     : std::to_string(type.id)));
      if (group_of.back() == groups_.size()) groups_.push_back({.id = type.id});
      Group& group = groups_[group_of.back()];
      if (group.name.empty()) group.name = type.name;
      for (const auto sum : {&HeapSums::count, &HeapSums::bytes, &HeapSums::retained_bytes}) {
        (group.*side).all.*sum += type.all.*sum;
        (group.*side).compared.*sum += type.all.*sum - (sets_recording_aside_ ? type.of_recording.*sum : 0);
      }
    }
    return group_of;
  }

  // For each path, a hash that the same path has in the other snapshot too.
  static std::vector<uint64_t> signatures(const RootPaths& paths, const std::vector<uint32_t>& group_of) {
    std::vector<uint64_t> hashes;
    for (const PathStep& step : paths.steps) {
      if (step.kind == PathStep::Kind::root) {
        hashes.push_back(Hash()(paths.root_names[step.value]));
      } else {
        const uint32_t group = step.kind == PathStep::Kind::type ? group_of[step.value] : UINT32_MAX;
        hashes.push_back(hash_of(hashes[step.holder], group));
      }
    }
    return hashes;
  }

  // For each path of the later snapshot, how many bytes it gained.
  std::vector<int64_t> growth_of_paths() const {
    const std::vector<uint64_t> now = signatures(snapshot_.paths, group_of_);
    const std::vector<uint64_t> before = signatures(base_->paths, base_group_of_);
    HashMap<uint64_t, uint64_t> changes;  // They wrap below zero.
    for (size_t step = 0; step < now.size(); ++step) changes[now[step]] += snapshot_.paths.steps[step].bytes;
    for (size_t step = 0; step < before.size(); ++step)
      changes[before[step]] -= base_->paths.steps[step].bytes;
    std::vector<int64_t> growth;
    growth.reserve(now.size());
    for (const uint64_t signature : now) growth.push_back(static_cast<int64_t>(changes[signature]));
    return growth;
  }

  void choose_paths() {
    const std::vector<PathStep>& steps = snapshot_.paths.steps;
    const std::vector<int64_t> growth =
        compares_graphs() ? growth_of_paths() : std::vector<int64_t>(steps.size());
    std::vector<bool> is_of_recording(steps.size());
    for (uint32_t step = 0; step < steps.size(); ++step) {
      if (steps[step].kind != PathStep::Kind::type) continue;
      Group& group = groups_[group_of_[steps[step].value]];
      is_of_recording[step] = is_of_recording[steps[step].holder] || describes_events(group.name);
      const auto bytes = static_cast<int64_t>(steps[step].bytes);
      group.commonest.consider(step, {steps[step].objects, bytes});
      group.heaviest.consider(step,
                              {sets_recording_aside_ && is_of_recording[step] ? 0 : growth[step], bytes});
    }
  }

  HoldingPath path_of(const Best& best) const {
    if (!best.step) return {};
    const std::vector<PathStep>& steps = snapshot_.paths.steps;
    HoldingPath path{.objects = steps[*best.step].objects};
    const PathStep* step = &steps[steps[*best.step].holder];
    for (; step->kind != PathStep::Kind::root; step = &steps[step->holder])
      path.steps.push_back(step->kind == PathStep::Kind::gap ? "..."
                                                             : groups_[group_of_[step->value]].label());
    path.steps.push_back(snapshot_.paths.root_names[step->value]);
    return path;
  }

  std::tuple<int64_t, int64_t, uint64_t, uint64_t> rank_of(const Group& group) const {
    return {compares_graphs() ? group.change(&HeapSums::retained_bytes) : 0,
            base_ != nullptr ? group.change(&HeapSums::bytes) : 0, group.now.compared.retained_bytes,
            group.now.compared.bytes};
  }

  HeapRow row_of(const Group& group) const {
    HeapRow row{.name = group.label(), .count = group.now.all.count, .bytes = group.now.all.bytes};
    if (snapshot_.totals.is_whole) {
      row.retained_bytes = group.now.all.retained_bytes;
      row.held_by = path_of(group.commonest);
      row.retained_by = path_of(group.heaviest);
    }
    if (base_ != nullptr) {
      row.count_change = group.change(&HeapSums::count);
      row.bytes_change = group.change(&HeapSums::bytes);
    }
    if (compares_graphs()) row.retained_change = group.change(&HeapSums::retained_bytes);
    return row;
  }

  const HeapSnapshot& snapshot_;
  const HeapSnapshot* base_;
  bool by_name_;
  bool sets_recording_aside_ = false;
  Interner<std::string> keys_;
  std::vector<Group> groups_;
  std::vector<uint32_t> group_of_;  // by type
  std::vector<uint32_t> base_group_of_;
};

}  // namespace

HeapReport report_heap(const HeapSnapshot& snapshot, const HeapSnapshot* base, const HeapQuery& query) {
  return HeapComparison(snapshot, base).report(query);
}

}  // namespace pvanalyze

// Tells the events that happened for some requests or activities from all others.
//
// A request gets its name only when it ends, so this takes a pass of its own before the one that it filters.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pvanalyze/analysis/requests/activity_tracker.h"

namespace pvanalyze {

class ActivitySelection : Analyzer {
 public:
  // Chooses the activities that have `wanted` in their name, or as their id, with all that lies within them.
  ActivitySelection(Dispatcher& first_pass, std::string wanted);

  // Between the passes.
  void finish(double duration_ms);
  void join(Dispatcher& second_pass);

  // During the second pass. An allocation, a throw, an await or a lock wait goes by its activity id. Any
  // other event, such as a sample, goes by what its thread was working for.
  bool contains(const Event& event) const;

  uint64_t count() const { return count_; }
  const ActivityEvidence& evidence() const { return evidence_; }

 private:
  void add_if_wanted(const Activity& activity);

  std::string wanted_;
  ActivityTracker tracker_;
  ActivityEvidence evidence_;
  uint64_t count_ = 0;
  // When each id and each thread was theirs. After `finish`, in order and without overlaps.
  OrderedMap<ActivityKey, std::vector<Window>> ids_;
  OrderedMap<ThreadKey, std::vector<Window>> visits_;
  std::vector<bool> goes_by_id_;  // for each event type of the second pass
};

}  // namespace pvanalyze

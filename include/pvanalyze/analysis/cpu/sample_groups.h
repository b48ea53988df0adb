// All groups of samples of a trace, in order of their first samples. There can be millions, so they are
// stored packed, and each is unpacked as it is visited.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <vector>

#include "pvanalyze/analysis/cpu/sample_group.h"

namespace pvanalyze {

class SampleGroups {
 public:
  class Iterator {
   public:
    Iterator(const SampleGroups& groups, size_t index) : groups_(&groups), index_(index) {}

    SampleGroup operator*() const { return groups_->packed_[index_].of(groups_->runs_[run_].thread); }
    bool operator==(const Iterator& other) const { return index_ == other.index_; }
    Iterator& operator++() {
      ++index_;
      if (run_ + 1 < groups_->runs_.size() && groups_->runs_[run_ + 1].begin == index_) ++run_;
      return *this;
    }

   private:
    const SampleGroups* groups_;
    size_t index_;
    size_t run_ = 0;
  };

  // `replay` gives its visitor the stretches, thread by thread.
  explicit SampleGroups(const std::function<void(const StretchVisitor&)>& replay);

  bool empty() const { return packed_.empty(); }
  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, packed_.size()}; }

 private:
  struct Packed {
    double amount;
    double cpu_ms;
    uint32_t samples;  // enough for seven weeks in one place
    uint32_t site : 30;
    uint32_t state : 2;

    SampleGroup of(ThreadKey thread) const {
      return {{thread, SiteId{site}}, static_cast<SampleState>(state), {amount, samples}, cpu_ms};
    }
  };

  // Consecutive groups of one thread.
  struct ThreadRun {
    ThreadKey thread;
    size_t begin;  // in `packed_`
  };

  bool is_of_last_run(const SampleGroup& group) const;
  void append(const SampleGroup& group);

  std::deque<Packed> packed_;
  std::vector<ThreadRun> runs_;
};

}  // namespace pvanalyze

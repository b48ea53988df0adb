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

    SampleGroup operator*() const { return groups_->at(index_); }
    bool operator==(const Iterator&) const = default;
    Iterator& operator++() {
      ++index_;
      return *this;
    }

   private:
    const SampleGroups* groups_;
    size_t index_;
  };

  // `replay` gives its visitor the stretches, thread by thread.
  explicit SampleGroups(const std::function<void(const StretchVisitor&)>& replay);

  bool empty() const { return packed_.empty(); }
  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, packed_.size()}; }

 private:
  struct Packed {
    Weight weight;
    double cpu_ms;
    SiteId site;
    uint32_t thread : 30;  // its place in `threads_`
    uint32_t state : 2;
  };

  SampleGroup at(size_t index) const {
    const Packed& group = packed_[index];
    return {{threads_[group.thread], group.site},
            static_cast<SampleState>(group.state),
            group.weight,
            group.cpu_ms};
  }

  void append(const SampleGroup& group);

  std::deque<Packed> packed_;
  std::vector<ThreadKey> threads_;
};

}  // namespace pvanalyze

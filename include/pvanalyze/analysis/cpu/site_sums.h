// Adds up weights by origin and bucket of time, for millions of samples.
//
// The sums lie all over memory. So additions are gathered, and their sums fetched together: the waits for
// memory then overlap.
#pragma once

#include <utility>
#include <vector>

#include "pvanalyze/analysis/stacks/call_sites.h"

namespace pvanalyze {

class SiteSums {
 public:
  struct Key {
    Origin origin;
    uint32_t bucket = 0;
    bool is_wait = false;

    bool operator==(const Key&) const = default;
    size_t hash() const { return hash_of(origin.hash(), bucket, is_wait); }
  };

  // It counts as one sample.
  void add(const Key& key, double amount) {
    constexpr size_t most_gathered = 128;
    gathered_.emplace_back(key, amount);
    if (gathered_.size() == most_gathered) add_gathered();
  }

  // In order of their first additions.
  const OrderedMap<Key, Weight>& sums() {
    add_gathered();
    return sums_;
  }

 private:
  // The sum that a site went into last is nearly always its next one too.
  struct LatestSum {
    Weight* sum = nullptr;
    ThreadId thread{};
    uint32_t bucket = 0;
  };

  void add_gathered();
  LatestSum& latest_sum_of(const Key& key);

  OrderedMap<Key, Weight> sums_;
  std::vector<std::pair<Key, double>> gathered_;
  std::vector<LatestSum> latest_sums_;  // two for each site: of its samples and of its waits
};

}  // namespace pvanalyze

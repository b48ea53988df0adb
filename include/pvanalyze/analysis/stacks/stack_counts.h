// Counts events by their stack. Code that comes and goes changes the sites of a stack, and adds no entry
// here.
#pragma once

#include <vector>

#include "pvanalyze/analysis/stacks/profile_builder.h"

namespace pvanalyze {

class StackCounts {
 public:
  // Returns how many there are now with that stack.
  uint64_t add(CallSites& sites, const Event& event) {
    OriginWeight& entry = entries_[Key{event.process, event.stack}];
    if (entry.weight.samples == 0) entry.origin = sites.origin_of(event);
    entry.weight += {1, 1};
    return entry.weight.samples;
  }

  std::vector<OriginWeight> weights() const {
    std::vector<OriginWeight> all;
    for (const auto& [key, entry] : entries_) all.push_back(entry);
    return all;
  }

 private:
  struct Key {
    ProcessId process;
    StackId stack;

    bool operator==(const Key&) const = default;
    size_t hash() const { return hash_of(process, stack); }
  };

  OrderedMap<Key, OriginWeight> entries_;
};

}  // namespace pvanalyze

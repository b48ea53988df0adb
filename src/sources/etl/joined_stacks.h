// Makes one stack of an event's parts, and remembers the result, since the same parts come again and again.
#pragma once

#include <vector>

#include "first_pass.h"
#include "pvanalyze/base/prefetch.h"

namespace pvanalyze::etl {

struct StackPart {
  StackId stack = StackId::none;
  bool is_of_first_pass = false;  // else the id is the dispatcher's

  bool operator==(const StackPart&) const = default;
  bool empty() const { return stack == StackId::none; }
};

struct StackParts {
  uint64_t sampled_address = 0;  // 0 unless the event is a sample
  StackPart kernel;
  StackPart user;  // or the whole stack

  bool operator==(const StackParts&) const = default;
};

class JoinedStacks {
 public:
  JoinedStacks(StackTable& stacks, const LazyFirstPass& first_pass)
      : stacks_(stacks), first_pass_(first_pass) {}

  // The id is one of `stacks`.
  StackId stack_of(const StackParts& parts) {
    if (parts.sampled_address == 0 && parts.kernel.empty() && !parts.user.is_of_first_pass)
      return parts.user.stack;
    const Slot& slot = cache_[place_of(parts)];
    return slot.parts == parts ? slot.stack : join(parts);
  }

  // For parts that will soon be asked for. GCC drops a call to a function that does nothing else.
  [[gnu::always_inline]] void prefetch(const StackParts& parts) const {
    pvanalyze::prefetch(&cache_[place_of(parts)]);
  }

 private:
  struct alignas(32) Slot {
    StackParts parts;
    StackId stack = StackId::none;
  };

  // Frequent stacks are met early and so have low ids. Not hashing those keeps their slots on few pages. The
  // sampled address is nearly always that of the innermost frame, so it tells nothing more.
  size_t place_of(const StackParts& parts) const {
    const size_t place = parts.user.empty() ? hash_of(parts.sampled_address, parts.kernel.stack)
                                            : hash_of(parts.kernel.stack) + index_of(parts.user.stack);
    return place & (cache_.size() - 1);
  }

  StackId join(const StackParts& parts);

  StackTable& stacks_;
  const LazyFirstPass& first_pass_;
  std::vector<Slot> cache_ = std::vector<Slot>(8);  // a power of two of them; it grows with the misses
  size_t misses_ = 0;
  std::vector<uint64_t> addresses_;
};

}  // namespace pvanalyze::etl

// Puts events in time order. A trace holds a stretch of one thread's events, then a stretch of another's.
//
// The stretches are merged through a heap, so a record costs the logarithm of how many overlap, and is never
// copied. Records wait until the source knows that nothing earlier will come. Equal times go by precedence,
// and then by the order in which they were added.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "pvanalyze/base/prefetch.h"
#include "pvanalyze/trace/event.h"

namespace pvanalyze {

// A Record has an `event` and a `precedence`.
template <class Record>
class TimeSorter {
 public:
  // The records may be in any order. `owner` keeps them alive, and is let go once the last is released.
  void add(std::span<const Record> records, const std::shared_ptr<const void>& owner) {
    const auto is_earlier = [](const Record& a, const Record& b) {
      return std::tie(a.event.ticks, a.precedence) < std::tie(b.event.ticks, b.precedence);
    };
    while (!records.empty()) {
      const auto end = std::is_sorted_until(records.begin(), records.end(), is_earlier);
      const Record& first = records.front();
      const uint32_t slot = store({{records.begin(), end}, stretch_count_++, owner});
      heap_.push_back({first.event.ticks, first.precedence, slot});
      std::push_heap(heap_.begin(), heap_.end(), [this](Head a, Head b) { return comes_before(b, a); });
      records = {end, records.end()};
    }
  }

  // These call `deliver(record)` in order.
  template <class Deliver>
  void release_before(Ticks ticks, Deliver deliver) {
    release(ticks, false, deliver);
  }

  template <class Deliver>
  void release_all(Deliver deliver) {
    release(latest_ticks, true, deliver);
  }

 private:
  struct Stretch {
    std::span<const Record> records;  // those that are left
    uint64_t ordinal = 0;
    std::shared_ptr<const void> owner;
  };

  // The first record of the stretch in a slot. It is small, since the heap moves it for nearly each record.
  struct Head {
    Ticks ticks;
    uint32_t precedence;
    uint32_t slot;
  };

  uint32_t store(Stretch stretch) {
    if (free_slots_.empty()) {
      stretches_.push_back(std::move(stretch));
      return static_cast<uint32_t>(stretches_.size() - 1);
    }
    const uint32_t slot = free_slots_.back();
    free_slots_.pop_back();
    stretches_[slot] = std::move(stretch);
    return slot;
  }

  bool comes_before(const Head& a, const Head& b) const {
    if (a.ticks != b.ticks) [[likely]] {
      return a.ticks < b.ticks;
    }
    return std::tie(a.precedence, stretches_[a.slot].ordinal) <
           std::tie(b.precedence, stretches_[b.slot].ordinal);
  }

  // The standard library has no such step, and a pop with a push walks the heap twice.
  void replace_top(Head head) {
    size_t at = 0;
    for (size_t child = 1; child < heap_.size(); at = child, child = 2 * at + 1) {
      if (child + 1 < heap_.size() && comes_before(heap_[child + 1], heap_[child])) ++child;
      if (!comes_before(heap_[child], head)) break;
      heap_[at] = heap_[child];
    }
    heap_[at] = head;
  }

  template <class Deliver>
  void release(Ticks ticks, bool all, Deliver& deliver) {
    constexpr size_t lead = 6;
    while (!heap_.empty() && (all || heap_.front().ticks < ticks)) {
      const uint32_t slot = heap_.front().slot;
      std::span<const Record>& records = stretches_[slot].records;
      if (records.size() > lead) {
        prefetch_short(records[lead].event.payload);
        __builtin_prefetch(records[lead].event.context);
      }
      deliver(records.front());
      records = records.subspan(1);
      if (!records.empty()) [[likely]] {
        replace_top({records.front().event.ticks, records.front().precedence, slot});
        continue;
      }
      stretches_[slot].owner.reset();
      free_slots_.push_back(slot);
      const Head last = heap_.back();
      heap_.pop_back();
      if (!heap_.empty()) replace_top(last);
    }
  }

  std::vector<Head> heap_;  // the earliest on top
  std::vector<Stretch> stretches_;
  std::vector<uint32_t> free_slots_;
  uint64_t stretch_count_ = 0;
};

}  // namespace pvanalyze

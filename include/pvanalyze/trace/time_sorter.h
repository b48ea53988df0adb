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

#include "pvanalyze/base/heap.h"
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

  // The first record of the stretch in a slot. It is small, since the heap moves it often.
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

  // Until then the top stretch has no rival.
  Ticks next_rival_ticks() const {
    Ticks ticks = latest_ticks;
    for (size_t child = 1; child <= 2 && child < heap_.size(); ++child)
      ticks = std::min(ticks, heap_[child].ticks);
    return ticks;
  }

  // Delivers the first record, and those after it that are earlier than `ticks`. Returns the rest.
  template <class Deliver>
  static std::span<const Record> deliver_from(std::span<const Record> records, Ticks ticks,
                                              Deliver& deliver) {
    constexpr size_t lead = 6;
    do {
      if (records.size() > lead) {
        prefetch_short(records[lead].event.payload);
        prefetch(records[lead].event.context);
      }
      deliver(records.front());
      records = records.subspan(1);
    } while (!records.empty() && records.front().event.ticks < ticks);
    return records;
  }

  template <class Deliver>
  void release(Ticks ticks, bool all, Deliver& deliver) {
    const auto order = [this](const Head& a, const Head& b) { return comes_before(a, b); };
    while (!heap_.empty() && (all || heap_.front().ticks < ticks)) {
      const uint32_t slot = heap_.front().slot;
      std::span<const Record>& records = stretches_[slot].records;
      records = deliver_from(records, std::min(ticks, next_rival_ticks()), deliver);
      if (!records.empty()) [[likely]] {
        replace_top(heap_, Head{records.front().event.ticks, records.front().precedence, slot}, order);
        continue;
      }
      stretches_[slot].owner.reset();
      free_slots_.push_back(slot);
      const Head last = heap_.back();
      heap_.pop_back();
      if (!heap_.empty()) replace_top(heap_, last, order);
    }
  }

  std::vector<Head> heap_;  // the earliest on top
  std::vector<Stretch> stretches_;
  std::vector<uint32_t> free_slots_;
  uint64_t stretch_count_ = 0;
};

}  // namespace pvanalyze

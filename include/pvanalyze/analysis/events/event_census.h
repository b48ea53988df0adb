// Counts the visible events by name, by process and over time, without looking at each one.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/clr/description.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

struct EventCount {
  std::string provider;
  std::string name;
  uint64_t count = 0;
};

// Counts by provider and name, so the versions of an event merge.
class NameTally {
 public:
  size_t slot_for(const EventType& type, const clr::Description& description);

  void add(size_t slot, uint64_t count) {
    if (rows_[slot].count == 0) order_.push_back(slot);
    rows_[slot].count += count;
  }

  // Most frequent first; ties in order of first occurrence.
  std::vector<EventCount> by_name() const;
  std::vector<EventCount> by_provider() const;

 private:
  Interner<std::string, size_t> slots_;
  std::vector<EventCount> rows_;
  std::vector<size_t> order_;
};

class EventCensus : Analyzer {
 public:
  using NameTest = std::function<bool(const EventType&, const clr::Description&)>;

  // Counts only what `wanted` accepts, if it is set.
  explicit EventCensus(Dispatcher& events, NameTest wanted = {}, Scope scope = Scope::window);

  // Call it before the pass.
  void count_over_time(Dispatcher& events, const Clock& clock, Buckets buckets);

  uint64_t total() const { return total_; }
  const NameTally& names() const { return names_; }
  const std::vector<uint64_t>& by_bucket() const { return by_bucket_; }

  // Those with any event, in order of their first.
  std::vector<ProcessId> processes() const;

  bool has_seen(const NameTest& test) const;

  double first_ms() const { return first_ms_; }

 private:
  // An event type. Its payload may decide among several descriptions.
  struct Kind {
    clr::Describer describer;
    std::vector<std::optional<size_t>> slots;  // by description; nothing for one that is not wanted
    std::vector<bool> was_seen;
    std::optional<size_t> only_slot;  // after its first event, unless the payload decides
  };

  std::optional<Dispatcher::Subscription> subscription_for(const EventType& type);
  void look_and_add(const Event& event, Kind& kind);

  void add(const Event& event, size_t slot) {
    total_ += event.count;
    names_.add(slot, event.count);
    by_bucket_[buckets_.of(event.time_ms)] += event.count;
  }

  NameTest wanted_;
  Scope scope_;
  std::deque<Kind> kinds_;
  NameTally names_;
  Buckets buckets_;
  std::vector<uint64_t> by_bucket_{0};
  Interner<ProcessId> processes_;
  ProcessId last_process_ = no_process;
  std::vector<std::pair<const EventType*, clr::Description>> seen_;
  uint64_t total_ = 0;
  double first_ms_ = 0;
};

}  // namespace pvanalyze

// Gives the places from which events came numbers during the pass, and names after it. Analyzers that weigh
// stacks keep only the numbers, so their memory follows the distinct stacks and not the events.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "pvanalyze/analysis/stacks/stack_reader.h"
#include "pvanalyze/analysis/stacks/thread_names.h"
#include "pvanalyze/profile/profile.h"
#include "pvanalyze/symbols/code_map.h"

namespace pvanalyze {

enum class SiteId : uint32_t {};

// A stack on a thread. Analyzers use it in their keys.
struct Origin {
  ThreadKey thread;
  SiteId site{};

  bool operator==(const Origin&) const = default;
  size_t hash() const { return hash_of(thread.process, thread.thread, site); }
};

class CallSites : Analyzer {
 public:
  explicit CallSites(Dispatcher& events)
      : stacks_(events.stacks()), code_(events), reader_(events, code_), thread_names_(events) {}

  // Before the pass: leaves out the events that fail this test, or any earlier one. They still get sites,
  // which whoever weighs them asks about with `is_selected`.
  void select(std::function<bool(const Event&)> test) { selections_.push_back(std::move(test)); }

  bool is_selected(SiteId site) const {
    return selections_.empty() || (index_of(site) < sites_.size() &&
                                   circumstances_[sites_[index_of(site)].circumstances].is_selected);
  }

  // During the pass.
  Origin origin_of(const Event& event, SampleMarks marks = {});

  // Sites differ by more than their addresses, so only this tells that a thread has not moved.
  StackId stack_of(SiteId site) const {
    return index_of(site) < sites_.size() ? sites_[index_of(site)].stack : StackId::none;
  }

  // After it, as StackReader gives them: innermost first, and good until the next call.
  const std::vector<Location>& locations(SiteId site);
  const std::vector<Location>& locations(const RecordedStack& stack) { return reader_.read(stack); }
  const std::vector<FunctionId>& methods(SiteId site);

  // After it too: frees the memory that only `origin_of` needs.
  void close() {
    latest_ = std::vector<LatestSite>();
    earlier_ = decltype(earlier_)();
  }

  // After it too: a site of one frame with that name, for time that no stack stands for.
  SiteId labelled(std::string_view name);

  CodeMap& code() { return code_; }
  const ThreadNames& thread_names() const { return thread_names_; }

 private:
  // All that bears on the meaning of a stack, besides its addresses.
  struct Circumstances {
    ProcessId process;
    uint32_t epoch;
    StackCause cause;
    SampleMarks marks;
    bool is_selected;

    bool operator==(const Circumstances&) const = default;
    size_t hash() const { return hash_of(process, epoch, cause, marks.work, marks.system_time, is_selected); }
  };

  struct Site {
    StackId stack;
    uint32_t circumstances;
    double first_time_ms;
  };

  // It repeats the site's circumstances, which spares most events a second wait for memory.
  struct LatestSite {
    static constexpr uint32_t none_yet = UINT32_MAX;

    SiteId site{};
    uint32_t circumstances = none_yet;
  };

  StackCause cause_of(const EventType& type);
  bool passes_selections(const Event& event) const;
  SiteId other_site(LatestSite latest, const Event& event);

  const StackTable& stacks_;
  CodeMap code_;
  StackReader reader_;
  ThreadNames thread_names_;
  std::vector<std::function<bool(const Event&)>> selections_;
  Interner<Circumstances> circumstances_;
  Circumstances now_{};  // of the latest event; they seldom change
  uint32_t number_of_now_ = circumstances_.intern(now_);
  std::vector<Site> sites_;
  Interner<FunctionId> labels_;  // their sites are numbered on from the others
  // By stack: where it came from last, which is nearly always where it comes from next.
  std::vector<LatestSite> latest_;
  HashMap<uint64_t, SiteId> earlier_;  // its other sites in this epoch, by stack and circumstances
  std::vector<std::optional<StackCause>> causes_;  // by event type
  std::vector<Location> locations_;
  std::vector<FunctionId> methods_;
};

// For analyzers that can do with or without stacks, and are given no CallSites in the second case.
inline Origin origin_of(const Event& event, CallSites* sites) {
  return sites == nullptr ? Origin{{event.process, ThreadId{}}, SiteId{}} : sites->origin_of(event);
}

inline Delivery delivery_for(const CallSites* sites) {
  return sites == nullptr ? Delivery::each : Delivery::with_stack;
}

}  // namespace pvanalyze

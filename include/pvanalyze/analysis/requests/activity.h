// An incoming request, an outgoing HTTP call, or any other pair of an EventSource's Start and Stop events.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/stacks/call_sites.h"

namespace pvanalyze {

enum class ActivityKind : uint8_t { request, outgoing, other };

// Where the time of an activity went, or of several. Each instant is in the first member that fits it.
// Whether a sampled thread ran or was blocked is known only after the pass: see time_parts.h.
struct TimeUse {
  double gc_pause_ms = 0;
  double lock_wait_ms = 0;
  std::map<SiteId, double> sampled_ms;  // on a thread, by where the sampler saw that
  double unsampled_ms = 0;              // on a thread, between two rounds of the sampler or without it
  double outgoing_ms = 0;
  double child_ms = 0;
  double other_ms = 0;

  std::map<SiteId, uint64_t> kernel_samples;  // which are taken only of running threads
  double tick_bytes = 0;                      // allocated, by the one kind of event and by the other
  double sampled_bytes = 0;

  TimeUse& operator+=(const TimeUse& other);
};

// The calls or activities of one name that ran within another.
struct ChildTotals {
  std::string name;
  ActivityKind kind{};
  uint64_t count = 0;
  double total_ms = 0;
};

// Adds to the entry of that name. It keeps only the first 32 names.
void add_child(std::vector<ChildTotals>& children, std::string_view name, ActivityKind kind, uint64_t count,
               double total_ms);
void add_children(std::vector<ChildTotals>& children, const std::vector<ChildTotals>& others);

// A time in which a thread worked for an activity.
struct ThreadVisit {
  ThreadKey thread;
  double begin_ms = 0;
  double end_ms = 0;
};

// How much an activity's name is worth.
enum class Naming : uint8_t {
  guessed,    // from the path alone
  routed,     // from the route that served it; also the name of a Start/Stop pair
  not_found,  // the path of a request that no route took
};

struct Activity {
  ActivityKind kind{};
  ProcessId process{};
  Guid id;           // zero if the trace has no activity ids
  std::string name;  // "GET /risk/{id}", "lab.example/results/{id}" or "Provider/Name"
  Naming naming = Naming::routed;
  std::string path;  // never with its query
  std::optional<int> status;
  bool threw = false;  // a request ended in an unhandled exception, or a call got no response

  double start_ms = 0;
  std::optional<double> duration_ms;  // nothing if its start and stop cannot be paired
  bool is_unfinished = false;         // its duration then lasts until the end of the trace
  bool is_in_request = false;         // of an unfinished one: a request that it belongs to is unfinished too

  TimeUse use;
  std::vector<ChildTotals> children;
  // These two only if they were asked for.
  std::vector<ThreadVisit> visits;
  std::vector<Guid> descendants;

  // Makes it a new one that begins with the event, and keeps the room in its strings and lists. `use` is left
  // to the TimeSplitter, which alone fills it.
  void restart(ActivityKind new_kind, const Event& event);

  bool has_failed() const { return threw || status >= 500; }
  bool is_named_like(std::string_view text) const;
  std::optional<std::string> id_text() const;
};

}  // namespace pvanalyze

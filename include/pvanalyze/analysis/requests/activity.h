// Something that a program began and ended: a request, a call, a statement, a span.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pvanalyze/analysis/awaits/await_places.h"

namespace pvanalyze {

enum class ActivityKind : uint8_t {
  request,
  outgoing,
  other,  // a span, or a pair of an EventSource's Start and Stop events
  statement,
  connection_wait,  // for one of a database's connections
  connection_use,   // from getting that to giving it back
};

inline constexpr size_t activity_kind_count = 6;

struct ActivityKindInfo {
  // What the activities around it are doing while it is open.
  enum class Role : uint8_t { none, call, child };

  std::string_view category;  // in exports
  std::string_view noun;
  Role role;
};

const ActivityKindInfo& info_of(ActivityKind kind);

// Facts that only some activities have. They are shown as they are, so none may hold a secret. A key is a
// literal.
class Attributes {
 public:
  void set(std::string_view key, std::string_view value);
  std::optional<std::string_view> find(std::string_view key) const;
  void clear() { entries_.clear(); }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

 private:
  std::vector<std::pair<std::string_view, std::string>> entries_;
};

// A time in which a thread worked for an activity.
struct ThreadVisit {
  ThreadKey thread;
  double begin_ms = 0;
  double end_ms = 0;
};

// Where the time of an activity went, or of several. Each instant is in the first member that fits it.
// Whether a sampled thread ran or was blocked is known only after the pass: see time_parts.h.
struct TimeUse {
  double unknown_ms = 0;  // of activities whose events could not be told from others'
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
  std::vector<ThreadVisit> long_visits;  // the first few, for TimeEvidence::long_waits
  // Of a request: the samples of the thread that began it, until that began another. Not all are its own, but
  // those in the stub that calls its handler are. They need no activity ids.
  std::map<SiteId, uint64_t> first_thread_samples;
  AwaitSums awaits;  // of a request. Those of parallel tasks overlap.

  void add_long_visit(const ThreadVisit& visit);
  TimeUse& operator+=(const TimeUse& other);
};

// What it took to get calls on their way, or database connections.
struct Overheads {
  double queued_ms = 0;  // in a wait for a connection
  uint64_t queued_calls = 0;
  uint64_t connections = 0;          // that were made for them
  uint64_t surplus_connections = 0;  // made although the host had as many as it ever needed at once
  uint64_t retries = 0;              // calls that repeat one which had just failed in the same request

  Overheads& operator+=(const Overheads& other);
};

// The activities of one name that ran within another, or within all of a row's.
struct ChildTotals {
  std::string name;
  ActivityKind kind{};
  uint64_t count = 0;
  double total_ms = 0;
  bool has_foreign_time = false;  // the total is then not to be shown
  uint64_t failures = 0;
  Whereabouts where;  // of the latest in the activity that had most of them
  // In a row: for each number of runs, how many of its activities had that many.
  std::map<uint64_t, uint64_t> runs;
};

// Stands for all the names that found no room.
inline constexpr std::string_view others_name = "(others)";

// The entry of that name, which is added if need be. Past 64 names, each kind has one entry for the rest.
ChildTotals& entry_for(std::vector<ChildTotals>& children, std::string_view name, ActivityKind kind);

// How much an activity's name is worth.
enum class Naming : uint8_t {
  guessed,    // from the path alone
  routed,     // from the route that served it; also the name of all but requests and calls
  not_found,  // the path of a request that no route took
};

// HTTP's statuses begin here. A smaller one is gRPC's, of which only 0 is a success.
inline constexpr int first_http_status = 100;

inline bool is_failure(int status) {
  return status >= 500 || (status > 0 && status < first_http_status);
}

// "503", or "Unavailable" for gRPC's 14.
std::string status_text(int status);

struct Activity {
  ActivityKind kind{};
  ProcessId process{};
  Guid id;           // zero if it has none of its own
  std::string name;  // "GET /risk/{id}", "lab.example/results/{id}", "Source/Name" or a statement
  Naming naming = Naming::routed;
  std::string path;  // never with its query
  std::optional<int> status;
  bool threw = false;  // a request ended in an unhandled exception, a call got no response, and the like
  Attributes attributes;

  double start_ms = 0;
  std::optional<double> duration_ms;  // nothing if its start and stop cannot be paired
  bool shares_id = false;             // with a sibling that was open at the same time
  bool has_borrowed_end = false;      // its stop may be such a sibling's, so only their sum is right
  bool has_foreign_time = false;      // and that sibling has another name
  bool is_unfinished = false;         // its duration then lasts until the end of the recording
  bool is_in_request = false;         // of an unfinished one: a request that it belongs to is unfinished too

  Whereabouts where;
  Overheads overheads;
  TimeUse use;
  std::vector<ChildTotals> children;
  // These two only if they were asked for.
  std::vector<ThreadVisit> visits;
  std::vector<Guid> descendants;

  // Makes it a new one that begins with the event, and keeps the room in its strings and lists.
  void restart(ActivityKind new_kind, const Event& event);

  bool has_failed() const { return threw || is_failure(status.value_or(0)); }
  bool is_named_like(std::string_view wanted) const;

  // Nothing if it has no id, or one that others may have too.
  std::optional<std::string> id_text() const;
};

// Whether a name of that kind and worth is meant by the user's text.
bool is_named_like(std::string_view name, ActivityKind kind, Naming naming, std::string_view wanted);

}  // namespace pvanalyze

// The activities that are under way, which lies within which, and how a stop finds its start: by the activity
// id, which is not unique (see activity_id.h), or by a token in the payload.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pvanalyze/analysis/requests/activity.h"

namespace pvanalyze {

inline constexpr Interest all_with_ids{
    .delivery = Delivery::each, .scope = Scope::whole_trace, .context = true};

// A kind of Start and Stop events. Where several tell of one activity, their starts come in this order.
enum class EventPair : uint32_t {
  host_request,
  listener_request,
  kestrel_request,
  http_call,
  listener_call,
  grpc_call,
  statement,
  connection_wait,
  connection_use,
  listener_other,
  first_other,  // those of other EventSources are numbered from here on
};

// An id from a payload, such as Kestrel's for a request. Two 64-bit hashes stand in for its text.
struct Token {
  Token(ProcessId process, EventPair pair, Bytes text);

  bool operator==(const Token&) const = default;
  size_t hash() const { return hashes[0]; }

  std::array<uint64_t, 2> hashes;
};

// How far an open activity's time has been divided, and what it is doing now.
struct ActivityClock {
  struct Worker {
    ThreadKey thread;
    double since_ms = 0;
    double pending_ms = 0;  // its time since its last sample
    std::optional<SiteId> last_site;
  };

  double read_ms = 0;
  double read_paused_ms = 0;  // for how long the process had been paused by then
  std::vector<Worker> workers;
  uint32_t lock_waits = 0;
  uint32_t open_calls = 0;
  uint32_t open_children = 0;
};

struct OpenActivity;
using OpenActivityPtr = std::shared_ptr<OpenActivity>;

// A child or a thread can hold on to one that has ended.
struct OpenActivity {
  enum class State : uint8_t { open, ended, reported };

  bool is_open() const { return state == State::open; }
  bool can_be_stopped() const { return !activity.id.is_zero() || !tokens.empty(); }

  Activity activity;
  State state = State::open;
  EventPair pair{};  // that opened it
  OpenActivityPtr parent;
  size_t depth = 0;
  uint64_t serial = 0;
  size_t slot = 0;  // in the list of all
  std::vector<Token> tokens;
  std::vector<OpenActivityPtr> postponed;  // children that have ended, and wait to be reported
  ActivityClock clock;

  // What followers remember of it.
  std::optional<double> answered_ms;  // of a request: when the server was done with it
  std::string failed_call;            // of a request: the latest call within it, if that failed
  double crowded_before_ms = 0;       // of a wait for a connection: for how long the pool had been crowded
};

// Calls `visit` for the activity, which may be null, and its ancestors: for those that are open.
template <class Visitor>
void for_each_enclosing(OpenActivity* open, Visitor visit) {
  for (; open != nullptr; open = open->parent.get()) {
    if (open->is_open()) visit(*open);
  }
}

// The innermost of those that is of the kind, or null.
OpenActivity* enclosing(OpenActivity* open, ActivityKind kind);

struct ActivityKey {
  ProcessId process{};
  Guid id;

  bool operator==(const ActivityKey&) const = default;
  size_t hash() const { return hash_of(id.halves()[0] + index_of(process), id.halves()[1]); }
};

// A reference or a span that it gives holds until an activity is added, ended or removed.
class OpenActivities {
 public:
  // It has the event's time, and no name yet. The event's id is its own, or else that of its parent.
  OpenActivityPtr add(const Event& event, ActivityKind kind, EventPair pair, bool owns_id);
  void add_token(const OpenActivityPtr& opened, const Token& token);

  // Its id is free from then on. Its tokens stay until it is removed.
  void end(OpenActivity& opened);

  // It is used again if nobody else holds it by then, since making one costs as much as all else that is done
  // for a request.
  void remove(OpenActivityPtr ended);

  // The earliest first.
  std::span<const OpenActivityPtr> with_id(ProcessId process, const Guid& id) const;
  const OpenActivityPtr& with_token(const Token& token) const;

  // The activity of that id or, if none or several siblings have it, the nearest ancestor. It may be null.
  const OpenActivityPtr& nearest(ProcessId process, Guid id) const;

  const std::vector<OpenActivityPtr>& all() const { return all_; }

 private:
  OpenActivityPtr new_activity();
  const OpenActivityPtr& parent_for(const Event& event, bool owns_id) const;

  std::vector<OpenActivityPtr> all_;
  HashMap<ActivityKey, std::vector<OpenActivityPtr>> by_id_;
  HashMap<Token, OpenActivityPtr> by_token_;
  std::deque<OpenActivityPtr> removed_;
  uint64_t added_ = 0;
};

}  // namespace pvanalyze

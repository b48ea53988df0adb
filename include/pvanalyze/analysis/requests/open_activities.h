// The activities that are under way, and which lies within which.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/requests/activity.h"

namespace pvanalyze {

inline constexpr Interest all_with_ids{
    .delivery = Delivery::each, .scope = Scope::whole_trace, .context = true};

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

struct OpenActivity {
  Activity activity;
  bool is_listed = true;  // false for the plumbing, such as a connection, that only links others
  bool is_open = true;    // a child or a thread can hold on to one that has ended
  std::shared_ptr<OpenActivity> parent;
  size_t depth = 0;
  uint64_t serial = 0;
  uint32_t key_name = 0;  // of the ActivityKey by which it was opened
  ActivityClock clock;

  // Of a request.
  std::string method;
  std::optional<std::string> route_values;
  std::optional<std::string> logged_route;
};

using OpenActivityPtr = std::shared_ptr<OpenActivity>;

// Calls `visit` for the activity, which may be null, and its ancestors: for those that are open and listed.
template <class Visitor>
void for_each_enclosing(OpenActivity* open, Visitor visit) {
  for (; open != nullptr; open = open->parent.get()) {
    if (open->is_open && open->is_listed) visit(*open);
  }
}

struct ActivityKey {
  ProcessId process{};
  Guid id;
  uint32_t name = 0;  // tells apart the pairs of events that share an id

  bool operator==(const ActivityKey&) const = default;
  size_t hash() const { return hash_of(id.halves()[0] + index_of(process), id.halves()[1] + name); }
};

class OpenActivities {
 public:
  // Null if such an activity is open already. Else it has the event's time and ids, and no name yet.
  OpenActivityPtr open(const ActivityKey& key, ActivityKind kind, const Event& event);

  // Null if it was not open.
  OpenActivityPtr remove(const ActivityKey& key);

  // Takes back one that has been reported. It is used again if nobody else holds it by then, since making
  // one costs as much as all else that is done for a request.
  void recycle(OpenActivityPtr ended) { ended_.push_back(std::move(ended)); }

  // The activity of that id or, if that is not open, its nearest ancestor that is. It may be null. The
  // reference holds until one is opened or removed.
  const OpenActivityPtr& nearest(ProcessId process, Guid id) const;

  // The latest started first, so children come before their parents.
  std::vector<OpenActivityPtr> remove_all();

  size_t size() const { return by_id_.size() + sharing_ids_.size(); }

 private:
  OpenActivityPtr new_activity();

  HashMap<ActivityKey, OpenActivityPtr> by_id_;        // with the name 0
  HashMap<ActivityKey, OpenActivityPtr> sharing_ids_;  // the rare ones whose id was taken when they began
  std::deque<OpenActivityPtr> ended_;
  uint64_t opened_ = 0;
};

}  // namespace pvanalyze

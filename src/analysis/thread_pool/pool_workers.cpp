#include "pvanalyze/analysis/thread_pool/pool_workers.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace pvanalyze {
namespace {

// In rising order of what a frame proves.
enum class PoolRole : uint8_t { none, cut_off, waits_for_work, does_work };

class PoolRoles {
 public:
  explicit PoolRoles(CallSites& sites) : sites_(sites) {}

  PoolRole of(SiteId site) {
    if (by_site_.size() <= index_of(site)) by_site_.resize(index_of(site) + 1);
    std::optional<PoolRole>& role = by_site_[index_of(site)];
    if (role) return *role;
    role = PoolRole::none;
    for (const Location& location : sites_.locations(site)) {
      const PoolRole frame_role = of(location.function);
      has_managed_loop_ = has_managed_loop_ || frame_role == PoolRole::waits_for_work;
      role = std::max(*role, frame_role);
    }
    return *role;
  }

  // Whether any stack so far had the loop in which a worker of the managed pool waits for work.
  bool has_managed_loop() const { return has_managed_loop_; }

 private:
  PoolRole of(FunctionId function) {
    if (by_function_.size() <= index_of(function)) by_function_.resize(index_of(function) + 1);
    std::optional<PoolRole>& role = by_function_[index_of(function)];
    if (role) return *role;
    const FrameName& full_name = sites_.code().function(function).name;
    const std::string_view name = full_name.qualified_method();
    role = PoolRole::none;
    if (name.ends_with("PortableThreadPool+WorkerThread.WorkerThreadStart")) role = PoolRole::waits_for_work;
    if (full_name.full() == truncated_frame) role = PoolRole::cut_off;
    if (name == "System.Threading.ThreadPoolWorkQueue.Dispatch") role = PoolRole::does_work;
    return *role;
  }

  CallSites& sites_;
  std::vector<std::optional<PoolRole>> by_site_;
  std::vector<std::optional<PoolRole>> by_function_;
  bool has_managed_loop_ = false;
};

enum class WorkerState : uint8_t { absent, running, blocked, idle };

struct WorkerChange {
  double time_ms;
  WorkerState before;
  WorkerState after;
};

struct WorkerChanges {
  std::vector<WorkerChange> changes;
  double first_ms = forever_ms;
  double last_ms = 0;
  std::optional<ThreadId> last_thread;
  size_t first_of_thread = 0;  // in `changes`

  // Stretches come thread by thread, in the order of their ends. A sample stands for the time since the last
  // one.
  void add_sample(ThreadId thread, WorkerState state, double begin_ms, double end_ms) {
    add(thread, state, last_thread == thread ? changes.back().time_ms : begin_ms, end_ms);
  }

  // A measured wait keeps its length. It pushes back the brief runs that lie within it, and the state before
  // it lasts until it begins.
  void add(ThreadId thread, WorkerState state, double begin_ms, double end_ms) {
    WorkerState before = WorkerState::absent;
    if (std::exchange(last_thread, thread) != thread) first_of_thread = changes.size();
    while (changes.size() > first_of_thread &&
           (changes.back().after == WorkerState::absent || changes.back().time_ms > begin_ms)) {
      before = changes.back().before;
      changes.pop_back();
    }
    if (before != state) changes.push_back({begin_ms, before, state});
    changes.push_back({std::max(begin_ms, end_ms), state, WorkerState::absent});
  }
};

std::vector<PoolMoment> moments_of(std::vector<WorkerChange>& changes) {
  // Each thread's are in order already, which suits a merge sort.
  std::stable_sort(changes.begin(), changes.end(),
                   [](const WorkerChange& a, const WorkerChange& b) { return a.time_ms < b.time_ms; });
  std::vector<PoolMoment> moments;
  moments.reserve(changes.size());
  std::array<int32_t, 4> workers{};  // by state
  double begin_ms = 0;
  for (const auto& [time_ms, before, after] : changes) {
    const PoolMoment moment{std::exchange(begin_ms, time_ms), time_ms,
                            workers[index_of(WorkerState::running)], workers[index_of(WorkerState::blocked)],
                            workers[index_of(WorkerState::idle)]};
    if (moment.length_ms() > 0 && moment.workers() > 0) moments.push_back(moment);
    --workers[index_of(before)];
    ++workers[index_of(after)];
  }
  return moments;
}

WorkerState worker_state(const SampleGroup& group, PoolRoles& roles) {
  const PoolRole role = roles.of(group.origin.site);
  const bool is_busy = role == PoolRole::does_work || role == PoolRole::cut_off;
  if (!is_busy) return WorkerState::idle;
  return group.is_running() ? WorkerState::running : WorkerState::blocked;
}

}  // namespace

OrderedMap<ProcessId, PoolWorkers> find_pool_workers(CpuSamples& samples, CallSites& sites) {
  // A stack that was cut off has lost the pool's frames, so it is the thread that makes a worker.
  PoolRoles roles(sites);
  HashMap<ThreadKey, bool> workers;
  for (const SampleGroup& group : samples.groups()) {
    if (roles.of(group.origin.site) > PoolRole::cut_off) workers[group.origin.thread] = true;
  }

  OrderedMap<ProcessId, PoolWorkers> pools;
  for (const SampleGroup& group : samples.groups()) {
    if (group.weight.samples == 0) continue;
    PoolWorkers& pool = pools[group.origin.thread.process];
    const bool is_of_worker = group.origin.thread.thread == no_thread
                                  ? roles.of(group.origin.site) > PoolRole::cut_off
                                  : workers.contains(group.origin.thread);
    if (is_of_worker && worker_state(group, roles) == WorkerState::blocked)
      pool.blocked.push_back({group.origin, group.weight});
  }
  if (workers.empty()) return pools;

  OrderedMap<ProcessId, WorkerChanges> by_process;
  std::optional<ThreadKey> thread;
  WorkerChanges* process = nullptr;
  bool is_worker = false;
  samples.replay([&](const CpuSamples::Stretch& stretch) {
    if (stretch.ends_ms.empty()) return;
    if (thread != stretch.samples.origin.thread) {
      thread = stretch.samples.origin.thread;
      process = &by_process[thread->process];
      is_worker = workers.contains(*thread);
    }
    const double begin_ms = stretch.ends_ms.front() - stretch.lengths_ms.front();
    process->first_ms = std::min(process->first_ms, begin_ms);
    process->last_ms = std::max(process->last_ms, stretch.ends_ms.back());
    if (!is_worker) return;
    const bool is_measured = samples.has_stored_waits() && !stretch.samples.is_running();
    const auto add = is_measured ? &WorkerChanges::add : &WorkerChanges::add_sample;
    (process->*add)(thread->thread, worker_state(stretch.samples, roles), begin_ms, stretch.ends_ms.back());
  });
  for (auto& [id, seen] : by_process) {
    PoolWorkers& pool = pools[id];
    pool.sampled_ms = seen.last_ms - seen.first_ms;
    pool.shows_idle_workers = roles.has_managed_loop();
    pool.moments = moments_of(seen.changes);
  }
  return pools;
}

}  // namespace pvanalyze

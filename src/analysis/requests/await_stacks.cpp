#include "pvanalyze/analysis/requests/await_stacks.h"

#include "pvanalyze/analysis/awaits/await_places.h"
#include "pvanalyze/analysis/requests/activity_tracker.h"
#include "pvanalyze/schema/libraries/task_events.h"

namespace pvanalyze {
namespace {

constinit const Topic awaits_topic{"awaits",
                                   "await",
                                   "System.Threading.Tasks.TplEventSource:0x83:5",
                                   "--profile requests records them too.",
                                   is_any_of<libraries::TaskWaitBegin>,
                                   "PerfView collect /ThreadTime /TplEvents=Default"};

// An await belongs to the window, and to the thread, in which it began. Beside those of requests, the others
// are mostly loops that wait for work, and are left out.
class AwaitStacks final : public StackAnalyzer {
 public:
  AwaitStacks(Dispatcher& events, const TraceHeader& /*header*/, const StackRequest& request)
      : StackAnalyzer(events, request),
        window_(events.window()),
        keeps_threads_(request.with_tracks || request.options.by_thread || request.options.thread),
        recording_end_(events),
        tracker_(events, {.other_activities = false}, [](const Activity& /*activity*/) {}),
        chains_(events, sites(), [this](const Await& await) { add_await(await); }) {}

 private:
  struct Key {
    ThreadKey thread;
    AwaitPath path{};

    bool operator==(const Key&) const = default;
    size_t hash() const { return hash_of(thread.hash(), path); }
  };

  using Weights = OrderedMap<Key, Weight>;

  void add_await(const Await& await) {
    recording_end_.note(await.start_ms);
    if (!window_.contains(await.start_ms)) return;
    Weights& weights = tracker_.is_in_request(await.thread.process, await.activity) ? of_requests_ : others_;
    weights[Key{keeps_threads_ ? await.thread : ThreadKey{await.thread.process}, await.path}] +=
        {await.sum.own_ms, await.sum.count};
  }

  void weigh(Stacks& stacks) override {
    chains_.finish(recording_end_.time_ms(stacks.trace_duration_ms));
    add_stacks(of_requests_, stacks);
    if (builder().profile().total().is_zero()) return add_stacks(others_, stacks);
    if (!others_.empty())
      remarks().note("awaits outside requests, such as those of idle connections, are left out");
  }

  void add_stacks(const Weights& weights, Stacks& stacks) {
    AwaitPlaces places(sites(), chains_);
    for (const auto& [key, weight] : weights) {
      const std::vector<Location> stack = places.async_stack(key.path);
      if (&weights == &of_requests_ && places.is_of_library_alone(stack)) continue;
      stacks.unfiltered_amount += weight.amount;
      const Origin innermost{key.thread, chains_.origins_of(key.path).front().site};
      const std::optional<PathId> path = builder().path_of(sites(), innermost, stack);
      if (!path) continue;
      builder().profile().add_weight(*path, weight);
      if (request().with_tracks) add_to_track(key.thread, 0, weight.amount, *path);
    }
  }

  const Window& window_;
  bool keeps_threads_;
  RecordingEnd recording_end_;
  ActivityTracker tracker_;
  AwaitChains chains_;
  Weights of_requests_;
  Weights others_;
};

}  // namespace

StackSource await_stack_source() {
  return {"awaits",           "Await",       "Awaited Time",
          Unit::milliseconds, &awaits_topic, make_stack_analyzer<AwaitStacks>};
}

}  // namespace pvanalyze

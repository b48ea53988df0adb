#include "pvanalyze/record/probes/waiting_probe.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/sleeping_stack.h"
#include "pvanalyze/record/eventpipe/side_session.h"
#include "pvanalyze/record/probes/thread_waits.h"
#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/sources/nettrace/reader.h"
#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze::record {
namespace {

constexpr double most_stack_copies_a_second = 400;

class StackCopyingProbe final : public Probe {
 public:
  StackCopyingProbe(int64_t process, Unwind unwind) : process_(process), unwind_(std::move(unwind)) {}

  void see(Instant now, const CpuReading& reading, AddedEvents& events) { waits_.add(now, reading, events); }
  Milliseconds poll(Instant /*now*/, AddedEvents& /*events*/) override { return std::chrono::hours(1); }
  void stop(Instant /*now*/, AddedEvents& events) override { waits_.end_all(events); }

 private:
  ThreadWaits::Stack look_at(const ThreadReading& thread) const {
    std::optional<system::SleepingStack> copy = system::sleeping_stack_of(process_, thread.outer_id);
    if (!copy) return {};
    return [this, stack = std::move(*copy)] {
      return unwind_(stack.instruction_pointer, stack.stack_pointer, stack.bytes);
    };
  }

  int64_t process_;
  Unwind unwind_;
  ThreadWaits waits_{[this](const ThreadReading& thread) { return look_at(thread); },
                     most_stack_copies_a_second};
};

using StacksByThread = std::map<uint32_t, std::vector<uint64_t>>;

// Those of the threads that stayed in one place outside managed code. The others' are empty.
StacksByThread resting_stacks_in(const std::string& trace) {
  Dispatcher events;
  StacksByThread stacks;
  events.on<clr::ThreadSample>(
      [&](const Event& event, const clr::ThreadSample& sample) {
        const std::span<const uint64_t> addresses = events.stacks().addresses(event.stack);
        std::vector<uint64_t>& stack =
            stacks.try_emplace(static_cast<uint32_t>(event.thread), addresses.begin(), addresses.end())
                .first->second;
        if (sample.is_managed() ||
            !std::equal(stack.begin(), stack.end(), addresses.begin(), addresses.end()))
          stack.clear();
      },
      {Delivery::with_stack});
  nettrace::open(std::make_unique<MemoryStorage>(std::vector<uint8_t>(trace.begin(), trace.end())))
      ->read(events, {});
  return stacks;
}

class ShortSessionProbe final : public Probe {
 public:
  ShortSessionProbe(const Target& target, Milliseconds patience) : target_(target), patience_(patience) {}

  // A thread may have moved since the session, so each one's stacks hold only until the next.
  void see(Instant now, const CpuReading& reading, AddedEvents& events) {
    if (!stacks_.empty()) waits_.end_all(events);
    waits_.add(now, reading, events);
    stacks_.clear();
  }

  Milliseconds poll(Instant /*now*/, AddedEvents& /*events*/) override {
    constexpr Milliseconds between_sessions{1000};
    constexpr Milliseconds sampling_time{5};
    // The recording's own session comes first, as the runtime may still be suspended.
    if (std::exchange(is_first_poll_, false)) return between_sessions / 4;
    try {
      if (!session_) {
        const Provider sampler{std::string(clr::name_of(clr::Provider::sample_profiler))};
        session_.emplace(target_, SessionRequest{.providers = {sampler}, .wants_rundown = false}, patience_);
        return sampling_time;
      }
      if (session_->advance()) return sampling_time;
      stacks_ = resting_stacks_in(session_->take_trace());
    } catch (const InputError&) {
      stacks_
          .clear();  // The process is ending or stands still. The time goes to the next stacks that are seen.
    }
    session_.reset();
    return between_sessions;
  }

  void stop(Instant /*now*/, AddedEvents& events) override {
    session_.reset();
    waits_.end_all(events);
  }

 private:
  ThreadWaits::Stack look_at(const ThreadReading& thread) const {
    const auto found = stacks_.find(thread.thread);
    if (found == stacks_.end() || found->second.empty()) return {};
    return [stack = found->second] { return stack; };
  }

  const Target& target_;
  Milliseconds patience_;
  bool is_first_poll_ = true;
  std::optional<SideSession> session_;
  StacksByThread stacks_;
  ThreadWaits waits_{[this](const ThreadReading& thread) { return look_at(thread); },
                     std::numeric_limits<double>::max()};
};

template <class WaitingProbe>
void add_waiting_probe(ProbeSetup& setup, std::unique_ptr<WaitingProbe> probe) {
  setup.thread_listeners->push_back(std::bind_front(&WaitingProbe::see, probe.get()));
  setup.probes.push_back(std::move(probe));
}

}  // namespace

void open_waiting_probe(ProbeSetup& setup, Unwind unwind) {
  if (system::can_read_sleeping_stacks(setup.target.id)) {
    add_waiting_probe(setup, std::make_unique<StackCopyingProbe>(setup.target.id, std::move(unwind)));
  } else {
    add_waiting_probe(setup, std::make_unique<ShortSessionProbe>(setup.target, setup.patience));
  }
}

}  // namespace pvanalyze::record

#include <algorithm>
#include <utility>

#include "pvanalyze/base/cpu_probe.h"
#include "pvanalyze/record/probes/usual_probes.h"

namespace pvanalyze::record {
namespace {

// A reading costs some microseconds for each thread. Past 100 ms the profile gets noticeably worse.
Milliseconds reading_interval(size_t thread_count) {
  return std::clamp(Milliseconds(thread_count / 5), Milliseconds(20), Milliseconds(100));
}

collector::RunState run_state_of(const ThreadReading& thread) {
  if (thread.sleeps_in.empty()) return collector::RunState::unknown;
  if (thread.is_runnable()) return collector::RunState::runnable;
  const bool is_futex = thread.sleeps_in.find("futex") != std::string::npos;
  return is_futex ? collector::RunState::futex_sleep : collector::RunState::other_sleep;
}

class ThreadCpuProbe final : public Probe {
 public:
  ThreadCpuProbe(std::unique_ptr<CpuProbe> kernel, std::shared_ptr<const ThreadListeners> listeners)
      : kernel_(std::move(kernel)), listeners_(std::move(listeners)) {}

  Milliseconds poll(Instant now, AddedEvents& events) override {
    const std::optional<CpuReading> reading = kernel_ ? kernel_->read() : std::nullopt;
    if (!reading) {
      kernel_.reset();  // Another process may get the id.
      return std::chrono::hours(1);
    }
    events.add(now, collector::ProcessCpu{{}, reading->process_cpu_ns});
    for (const ThreadReading& thread : reading->changed_threads) {
      events.add(
          now, collector::ThreadCpu{{}, thread.thread, thread.cpu_ns, thread.ready_ns, run_state_of(thread)});
      if (thread.name) events.add(now, collector::ThreadName{{}, thread.thread, *thread.name});
    }
    for (const auto& listener : *listeners_) listener(now, *reading, events);
    return reading_interval(reading->thread_count);
  }

 private:
  std::unique_ptr<CpuProbe> kernel_;
  std::shared_ptr<const ThreadListeners> listeners_;
};

}  // namespace

void open_thread_cpu_probe(ProbeSetup& setup) {
  if (std::unique_ptr<CpuProbe> kernel = setup.target.is_local ? CpuProbe::open(setup.target.id) : nullptr) {
    setup.probes.push_back(std::make_unique<ThreadCpuProbe>(std::move(kernel), setup.thread_listeners));
  } else {
    setup.notes.emplace_back(
        "each thread's CPU time cannot be read here, so the shares of methods will be less exact");
  }
}

}  // namespace pvanalyze::record

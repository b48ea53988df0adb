#include "pvanalyze/base/sample_rings.h"

#if defined(__linux__) && defined(__x86_64__)

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <random>
#include <system_error>
#include <vector>

#include "proc_file.h"
#include "pvanalyze/base/hash.h"

namespace pvanalyze {
namespace {

constexpr size_t ring_page_size = 4096;

// Any user may lock 128 pages for each processor, over all their recorders.
constexpr size_t usual_ring_pages = 128;
constexpr size_t largest_ring_pages = 512;
constexpr size_t smallest_ring_pages = 32;
constexpr size_t pages_of_all_rings = 2048;

std::chrono::nanoseconds draw_sampling_interval() {
  std::random_device random;
  return std::chrono::microseconds(std::uniform_int_distribution(800, 1200)(random));
}

// record/sampler/perf_records.cpp reads what is asked for here.
perf_event_attr sampling_attributes() {
  constexpr uint64_t general_registers = 0xFF01FF;
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  attributes.sample_period = static_cast<uint64_t>(draw_sampling_interval().count());
  attributes.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_PERIOD |
                           PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = general_registers;
  attributes.sample_stack_user = 8192;
  attributes.disabled = 1;
  attributes.exclude_hv = 1;
  attributes.exclude_callchain_kernel = 1;  // Some kernels refuse without it, even with `exclude_kernel`.
  attributes.inherit = 1;
  attributes.inherit_thread = 1;
  attributes.task = 1;
  attributes.mmap = 1;
  attributes.mmap2 = 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;  // the runtime's
  return attributes;
}

// The usual events tell of threads and mappings. A smaller copy of the stack leaves room in the rings.
perf_event_attr close_sampling_attributes(perf_event_attr usual, std::chrono::nanoseconds interval) {
  usual.sample_period = static_cast<uint64_t>(interval.count());
  usual.sample_stack_user = 4096;
  usual.disabled = usual.task = usual.mmap = usual.mmap2 = 0;
  return usual;
}

int open_perf_event(const perf_event_attr& attributes, pid_t thread, int processor) {
  return static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, thread, processor, -1, PERF_FLAG_FD_CLOEXEC));
}

SamplerRefusal refusal_for(int error) {
  const std::string setting = ProcFile("/proc/sys/kernel/perf_event_paranoid").read().value_or("");
  std::string_view digits = setting;
  const int64_t paranoia = take_proc_number(digits).value_or(2);
  switch (error) {
    case EPERM:
      return {false,
              "a filter on system calls refuses perf events; in Docker, --cap-add PERFMON allows them"};
    case EACCES:
      if (paranoia <= 2) return {false, "only its own user or root may sample that process; use sudo"};
      return {false, fmt::format("kernel.perf_event_paranoid is {}; use sudo, or set it to 2 with sysctl",
                                 paranoia)};
    case EMFILE:
      return {false, "it needs an open file for each thread and processor; raise the limit with `ulimit -n`"};
    case ENOSYS:
    case ENOENT:
    case ENODEV: return {false, "this kernel has no perf events"};
    default: return {false, "perf_event_open failed: " + std::generic_category().message(error)};
  }
}

class PerfRings final : public SampleRings {
 public:
  explicit PerfRings(int64_t process)
      : task_folder_(fmt::format("/proc/{}/task/", process)),
        has_own_thread_ids_(innermost_id(fmt::format("/proc/{}", process), process) != process),
        clock_offset_(monotonic_offset_ns("/proc/self")) {}
  PerfRings(const PerfRings&) = delete;
  PerfRings& operator=(const PerfRings&) = delete;

  ~PerfRings() override {
    end_close_sampling();
    unmap_rings();
    for (const Processor& processor : processors_) {
      for (const int event : processor.events) close(event);
    }
  }

  // An event that new threads inherit cannot follow them from one processor to another. So each thread gets
  // one for each processor, and those of a processor share its ring.
  std::optional<SamplerRefusal> prepare() {
    raise_open_file_limit();
    const std::vector<pid_t> threads = list_threads();  // only once: a later thread has inherited its events
    for (int number = 0; number < sysconf(_SC_NPROCESSORS_CONF); ++number) {
      if (const int error = open_events(threads, number); error != 0) return refusal_for(error);
    }
    if (processors_.empty()) return refusal_for(threads.empty() ? ESRCH : ENODEV);
    size_t pages = std::clamp(std::bit_floor(pages_of_all_rings / processors_.size()), usual_ring_pages,
                              largest_ring_pages);
    for (; !map_rings(pages); pages /= 2) {
      if (pages == smallest_ring_pages)
        return SamplerRefusal{false, "no more memory may be locked; raise the limit with `ulimit -l`"};
    }
    for (const Processor& processor : processors_) {
      for (const int event : processor.events) {
        uint64_t timer = 0;
        if (!processor.joins_ring(event) || ioctl(event, PERF_EVENT_IOC_ID, &timer) != 0)
          return refusal_for(errno);
        events_by_timer_.emplace(timer, event);
      }
    }
    return std::nullopt;
  }

  void drain(const std::function<void(const RingContent&)>& visit) override {
    for (const Processor& processor : processors_) {
      auto& control = *reinterpret_cast<perf_event_mmap_page*>(processor.memory.data());
      const uint64_t end = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
      if (end == control.data_tail) continue;
      visit({processor.memory.subspan(ring_page_size), control.data_tail, end});
      std::atomic_ref(control.data_tail).store(end, std::memory_order_release);
    }
  }

  void start() override { tell_all_events(PERF_EVENT_IOC_ENABLE); }

  void stop() override {
    end_close_sampling();
    tell_all_events(PERF_EVENT_IOC_DISABLE);
  }

  bool is_original(uint64_t timer) const override { return events_by_timer_.contains(timer); }

  std::optional<std::chrono::nanoseconds> redraw_interval(uint64_t timer) override {
    const std::chrono::nanoseconds interval = draw_sampling_interval();
    const int64_t period = interval.count();
    if (ioctl(events_by_timer_.at(timer), PERF_EVENT_IOC_PERIOD, &period) != 0) return std::nullopt;
    return interval;
  }

  bool sample_closely(std::span<const uint32_t> threads, std::chrono::nanoseconds interval) override {
    end_close_sampling();
    const perf_event_attr attributes = close_sampling_attributes(attributes_, interval);
    for (const uint32_t thread : threads) {
      for (const Processor& processor : processors_) {
        const int event = open_perf_event(attributes, static_cast<pid_t>(thread), processor.number);
        if (event < 0 && errno == ESRCH) continue;
        if (event >= 0) close_events_.push_back(event);
        if (event >= 0 && processor.joins_ring(event)) continue;
        end_close_sampling();
        return false;
      }
    }
    return true;
  }

  bool samples_system_time() const override { return attributes_.exclude_kernel == 0; }

  uint32_t inner_thread_id(uint32_t thread) override {
    constexpr size_t most_remembered = 10'000;
    if (!has_own_thread_ids_) return thread;
    if (inner_ids_.size() > most_remembered) inner_ids_.clear();
    const auto [known, is_new] = inner_ids_.try_emplace(thread);
    if (is_new)
      known.value() = static_cast<uint32_t>(innermost_id(task_folder_ + std::to_string(thread), thread));
    return known->second;
  }

  std::chrono::steady_clock::time_point time_of(uint64_t sample_ns) const override {
    return std::chrono::steady_clock::time_point(std::chrono::nanoseconds(sample_ns) + clock_offset_);
  }

 private:
  struct Processor {
    int number = 0;
    std::vector<int> events;
    std::span<uint8_t> memory;  // a page of control, and then the ring

    int ring_owner() const { return events.front(); }
    bool joins_ring(int event) const {
      return event == ring_owner() || ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, ring_owner()) == 0;
    }
  };

  // That also takes them from the threads that have inherited them.
  void end_close_sampling() {
    for (const int event : std::exchange(close_events_, {})) close(event);
  }

  void tell_all_events(unsigned long request) const {
    for (const Processor& processor : processors_) {
      for (const int event : processor.events) ioctl(event, request, 0);
    }
  }

  std::vector<pid_t> list_threads() const {
    std::vector<pid_t> threads;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(task_folder_, error), end; entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().filename().string();
      std::string_view digits = name;
      if (const std::optional<int64_t> id = take_proc_number(digits))
        threads.push_back(static_cast<pid_t>(*id));
    }
    return threads;
  }

  // Returns the error, unless that is only of a thread that has ended or a processor that is switched off.
  int open_events(const std::vector<pid_t>& threads, int processor) {
    bool is_first = true;
    for (const pid_t thread : threads) {
      const int event = open_event(thread, processor);
      if (event < 0 && errno == ESRCH) continue;
      if (event < 0) return errno == ENODEV ? 0 : errno;
      if (std::exchange(is_first, false)) processors_.emplace_back().number = processor;
      processors_.back().events.push_back(event);
    }
    return 0;
  }

  // The first event finds out how much this kernel allows.
  int open_event(pid_t thread, int processor) {
    while (true) {
      const int event = open_perf_event(attributes_, thread, processor);
      if (event >= 0 || !processors_.empty()) return event;
      if (errno == EINVAL && attributes_.inherit_thread != 0) {
        attributes_.inherit_thread = 0;  // Before Linux 5.13 child processes inherit too.
      } else if ((errno == EACCES || errno == EPERM) && attributes_.exclude_kernel == 0) {
        attributes_.exclude_kernel = 1;
      } else {
        return event;
      }
    }
  }

  bool map_rings(size_t pages) {
    unmap_rings();
    const size_t size = (pages + 1) * ring_page_size;
    for (Processor& processor : processors_) {
      void* const memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, processor.ring_owner(), 0);
      if (memory == MAP_FAILED) return false;
      processor.memory = {static_cast<uint8_t*>(memory), size};
    }
    return true;
  }

  void unmap_rings() {
    for (Processor& processor : processors_) {
      const std::span<uint8_t> memory = std::exchange(processor.memory, {});
      if (!memory.empty()) munmap(memory.data(), memory.size());
    }
  }

  std::string task_folder_;
  bool has_own_thread_ids_;
  std::chrono::nanoseconds clock_offset_;  // The kernel's times know of no time namespace.
  perf_event_attr attributes_ = sampling_attributes();
  std::vector<Processor> processors_;
  HashMap<uint64_t, int> events_by_timer_;
  std::vector<int> close_events_;
  HashMap<uint32_t, uint32_t> inner_ids_;
};

}  // namespace

std::variant<std::unique_ptr<SampleRings>, SamplerRefusal> SampleRings::open(std::optional<int64_t> process) {
  if (!process)
    return SamplerRefusal{
        false, "the process is not visible from here; share its PID namespace, as with docker run --pid"};
  auto rings = std::make_unique<PerfRings>(*process);
  if (const std::optional<SamplerRefusal> refusal = rings->prepare()) return *refusal;
  return rings;
}

}  // namespace pvanalyze

#else

namespace pvanalyze {

std::variant<std::unique_ptr<SampleRings>, SamplerRefusal> SampleRings::open(
    std::optional<int64_t> /*process*/) {
  return SamplerRefusal{true, "it needs Linux on x64"};
}

}  // namespace pvanalyze

#endif

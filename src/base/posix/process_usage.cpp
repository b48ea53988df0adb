#include "pvanalyze/base/process_usage.h"

#ifdef __APPLE__
#include <libproc.h>
#include <mach/mach_time.h>
#include <sys/resource.h>
#else
#include <sched.h>
#endif

#include "proc_file.h"
#include "pvanalyze/base/process_facts.h"

namespace pvanalyze::system {

#ifdef __APPLE__

std::optional<ProcessUsage> usage_of(int64_t process) {
  const auto id = static_cast<int>(process);
  proc_taskinfo task{};
  rusage_info_v0 usage{};
  if (proc_pidinfo(id, PROC_PIDTASKINFO, 0, &task, sizeof task) != static_cast<int>(sizeof task) ||
      proc_pid_rusage(id, RUSAGE_INFO_V0, reinterpret_cast<rusage_info_t*>(&usage)) != 0) {
    return std::nullopt;
  }
  // The times are in ticks, which on Apple's processors are longer than a nanosecond.
  mach_timebase_info_data_t tick{};
  mach_timebase_info(&tick);
  return ProcessUsage{(task.pti_total_user + task.pti_total_system) * tick.numer / tick.denom,
                      task.pti_resident_size, usage.ri_phys_footprint,
                      static_cast<uint32_t>(task.pti_threadnum),
                      static_cast<uint32_t>(sysconf(_SC_NPROCESSORS_ONLN))};
}

#else

std::optional<ProcessUsage> usage_of(int64_t process) {
  const std::string status = ProcFile("/proc/" + std::to_string(process) + "/status").read().value_or("");
  const auto number_of = [&status](const std::string& label) -> uint64_t {
    const size_t at = status.find('\n' + label + ':');
    if (at == std::string::npos) return 0;
    std::string_view rest = std::string_view(status).substr(at + label.size() + 2);
    return static_cast<uint64_t>(take_proc_number(rest).value_or(0));
  };
  constexpr uint64_t kib = 1024;
  const std::optional<uint64_t> cpu_ns = process_cpu_ns(process);
  const uint64_t resident_bytes = kib * number_of("VmRSS");
  if (!cpu_ns || resident_bytes == 0) return std::nullopt;  // A zombie has no memory.

  // The runtime keeps jitted code in shared memory, which it shares with nobody.
  const uint64_t private_bytes = kib * (number_of("RssAnon") + number_of("RssShmem") + number_of("VmSwap"));
  cpu_set_t cores{};
  sched_getaffinity(static_cast<pid_t>(process), sizeof cores, &cores);
  return ProcessUsage{*cpu_ns, resident_bytes, private_bytes, static_cast<uint32_t>(number_of("Threads")),
                      static_cast<uint32_t>(CPU_COUNT(&cores))};
}

#endif

}  // namespace pvanalyze::system

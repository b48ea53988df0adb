// The runtime has EventCounters for much of this. But all their listeners share one interval, so asking for
// them would change what the application's own listeners get, even after the recording.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "pvanalyze/base/control_group.h"
#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/base/process_usage.h"
#include "pvanalyze/record/probes/usual_probes.h"
#include "pvanalyze/schema/collector/usage_events.h"

namespace pvanalyze::record {
namespace {

constexpr Milliseconds usage_interval{500};

// 0 unless the process's environment overrides what its runtime would work out.
uint32_t configured_cores(int64_t process) {
  const std::string text =
      system::facts_of(process).value_or(system::ProcessFacts()).variable("DOTNET_PROCESSOR_COUNT");
  uint32_t cores = 0;
  std::from_chars(text.data(), text.data() + text.size(), cores);
  return cores;
}

class UsageProbe final : public Probe {
 public:
  explicit UsageProbe(int64_t process)
      : process_(process), group_(process), configured_cores_(configured_cores(process)) {}

  Milliseconds poll(Instant now, AddedEvents& events) override {
    const std::optional<system::ProcessUsage> usage = has_ended_ ? std::nullopt : system::usage_of(process_);
    has_ended_ = !usage;  // Another process may get the id.
    if (!usage) return std::chrono::hours(1);

    const std::optional<system::CpuQuota> quota = group_.cpu_quota();
    events.add(now, collector::ProcessUsage{{},
                                            usage->cpu_ns,
                                            usage->resident_bytes,
                                            usage->private_bytes,
                                            usage->threads,
                                            runtime_cores(usage->cores, quota)});
    if (quota) {
      events.add(now, collector::ContainerCpu{{},
                                              static_cast<uint32_t>(std::lround(1000 * quota->cores)),
                                              quota->periods,
                                              quota->throttled_periods,
                                              quota->throttled_ns});
    }
    if (const std::optional<system::MemoryLimit> memory = group_.memory_limit())
      events.add(now, collector::ContainerMemory{{}, memory->limit_bytes, memory->used_bytes});
    return usage_interval;
  }

 private:
  uint32_t runtime_cores(uint32_t allowed, const std::optional<system::CpuQuota>& quota) const {
    if (configured_cores_ > 0) return configured_cores_;
    return quota ? static_cast<uint32_t>(std::min<double>(allowed, std::ceil(quota->cores))) : allowed;
  }

  int64_t process_;
  system::ControlGroup group_;
  uint32_t configured_cores_;
  bool has_ended_ = false;
};

}  // namespace

void open_usage_probe(ProbeSetup& setup) {
  if (setup.target.is_local) setup.probes.push_back(std::make_unique<UsageProbe>(setup.target.id));
}

}  // namespace pvanalyze::record

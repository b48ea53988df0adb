// The files are as the kernel writes them, in a folder that stands for /proc and /sys/fs/cgroup.
#include "pvanalyze/base/control_group.h"

#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/base/process_usage.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

class KernelFiles {
 public:
  void put(const std::string& name, std::string_view text) const {
    std::filesystem::create_directories((scratch_.path() / name).parent_path());
    scratch_.put(name, as_bytes(text));
  }

  void mount(const std::string& group, const std::string& folder, const std::string& type_and_options) {
    mounts_ += "37 36 0:33 " + group + ' ' + (scratch_.path() / folder).string() + " rw shared:9 - " +
               type_and_options + '\n';
    put("self/mountinfo", mounts_);
  }

  system::ControlGroup group() const { return system::ControlGroup(7, scratch_.path().string()); }

 private:
  Scratch scratch_;
  std::string mounts_ = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n";
};

}  // namespace

TEST_CASE("a control group of version 2 is limited by its tightest ancestor", "[base]") {
  KernelFiles files;
  files.put("7/cgroup", "0::/pod/app\n");
  files.mount("/", "fs", "cgroup2 cgroup2 rw");
  files.put("fs/pod/app/cpu.max", "max 100000\n");
  files.put("fs/pod/app/memory.max", "max\n");
  CHECK_FALSE(files.group().cpu_quota());
  CHECK_FALSE(files.group().memory_limit());

  files.put("fs/pod/cpu.max", "50000 100000\n");
  files.put("fs/pod/cpu.stat", "usage_usec 9\nnr_periods 40\nnr_throttled 30\nthrottled_usec 1500\n");
  files.put("fs/pod/memory.max", "9000\n");
  files.put("fs/pod/memory.current", "2000\n");
  files.put("fs/pod/app/memory.max", "1000\n");
  files.put("fs/pod/app/memory.current", "900\n");
  files.put("fs/pod/app/memory.stat", "anon 600\ninactive_file 200\nactive_file 100\n");
  const system::CpuQuota quota = files.group().cpu_quota().value();
  CHECK(quota.cores == 0.5);
  CHECK(quota.periods == 40);
  CHECK(quota.throttled_periods == 30);
  CHECK(quota.throttled_ns == 1'500'000);
  CHECK(files.group().memory_limit().value().limit_bytes == 1000);
  CHECK(files.group().memory_limit().value().free_bytes() == 400);
}

TEST_CASE("a control group of version 1 is found where a container has it mounted", "[base]") {
  KernelFiles files;
  files.put("7/cgroup", "5:cpuset:/\n4:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n0::/\n");
  files.mount("/", "unified", "cgroup2 cgroup2 rw");
  files.mount("/docker/a", "other", "cgroup cgroup rw,cpu,cpuacct");
  files.mount("/docker/ab", "cpu", "cgroup cgroup rw,cpu,cpuacct");
  files.mount("/docker/ab", "memory", "cgroup cgroup rw,memory");
  files.put("cpu/cpu.cfs_quota_us", "-1\n");
  files.put("cpu/cpu.cfs_period_us", "100000\n");
  files.put("memory/memory.limit_in_bytes", "9223372036854771712\n");
  CHECK_FALSE(files.group().cpu_quota());
  CHECK_FALSE(files.group().memory_limit());

  files.put("cpu/cpu.cfs_quota_us", "250000\n");
  files.put("cpu/cpu.stat", "nr_periods 4\nnr_throttled 3\nthrottled_time 77\n");
  files.put("memory/memory.limit_in_bytes", "1000\n");
  files.put("memory/memory.usage_in_bytes", "500\n");
  files.put("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 50\n");
  CHECK(files.group().cpu_quota().value().cores == 2.5);
  CHECK(files.group().cpu_quota().value().throttled_ns == 77);
  CHECK(files.group().memory_limit().value().used_bytes == 450);
}

TEST_CASE("the system tells the memory that a process has touched", "[base]") {
  constexpr size_t size = size_t{64} << 20;
  const Buffer touched(size, 1);
  const system::ProcessUsage usage = system::usage_of(system::own_process_id()).value();
  CHECK(touched.back() == 1);
  CHECK(usage.resident_bytes > size);
  CHECK(usage.private_bytes > size);
  CHECK(usage.threads > 0);
  CHECK(usage.cores > 0);
  CHECK_FALSE(system::usage_of(INT32_MAX));
}

}  // namespace pvanalyze::test

#include "pvanalyze/base/control_group.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>
#include <string_view>

#include "pvanalyze/base/text.h"

namespace pvanalyze::system {
namespace {

// Empty if there is no such file.
std::string kernel_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// Nothing for "max" and "-1", which stand for no limit.
std::optional<uint64_t> leading_number(std::string_view text) {
  uint64_t number = 0;
  const bool is_read = std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return is_read ? std::optional(number) : std::nullopt;
}

// From lines such as "nr_periods 12". 0 if there is none.
uint64_t statistic(std::string_view lines, const std::string& name) {
  for (const std::string_view line : split(lines, '\n')) {
    if (line.starts_with(name + ' ')) return leading_number(line.substr(name.size() + 1)).value_or(0);
  }
  return 0;
}

bool lists_controller(std::string_view list, std::string_view controller) {
  const std::vector<std::string_view> names = split(list, ',');
  return std::find(names.begin(), names.end(), controller) != names.end();
}

struct Membership {
  bool is_version_1 = false;
  std::string path;
};

// A line is "NUMBER:CONTROLLERS:PATH". Version 2 names no controllers, and has those that version 1 lacks.
Membership membership_in(std::string_view lines, std::string_view controller) {
  Membership membership;
  for (const std::string_view line : split(lines, '\n')) {
    const std::vector<std::string_view> parts = split(line, ':');
    if (parts.size() < 3) continue;
    const std::string path(line.substr(parts[0].size() + parts[1].size() + 2));
    if (lists_controller(parts[1], controller)) return {true, path};
    if (parts[1].empty()) membership.path = path;
  }
  return membership;
}

// A line of `mounts` is "ID PARENT DEVICE ROOT FOLDER ... - TYPE SOURCE OPTIONS", where ROOT is the group
// that FOLDER shows.
std::vector<std::string> group_folders(std::string_view memberships, std::string_view mounts,
                                       std::string_view controller) {
  const Membership group = membership_in(memberships, controller);
  if (!group.path.starts_with('/') || group.path.starts_with("/..")) return {};  // It is out of our sight.
  for (const std::string_view line : split(mounts, '\n')) {
    const std::vector<std::string_view> fields = split(line, ' ');
    if (fields.size() < 10) continue;
    const std::string_view type = fields[fields.size() - 3];
    const bool has_controller = group.is_version_1
                                    ? type == "cgroup" && lists_controller(fields.back(), controller)
                                    : type == "cgroup2";
    const std::string root(fields[3] == "/" ? "" : fields[3]);
    if (!has_controller || !(group.path + '/').starts_with(root + '/')) continue;

    std::vector<std::string> folders{std::string(fields[4])};
    for (const std::string_view name : split(std::string_view(group.path).substr(root.size()), '/')) {
      if (!name.empty()) folders.push_back(folders.back() + '/' + std::string(name));
    }
    return folders;
  }
  return {};
}

// A group has the files and the statistics of one version only, so the two are simply joined.
std::optional<CpuQuota> cpu_quota_in(const std::string& folder) {
  const std::string limit = kernel_file(folder + "/cpu.max") + kernel_file(folder + "/cpu.cfs_quota_us") +
                            ' ' + kernel_file(folder + "/cpu.cfs_period_us");
  const std::optional<uint64_t> quota_us = leading_number(limit);
  const uint64_t period_us = leading_number(limit.substr(limit.find(' ') + 1)).value_or(0);
  if (!quota_us || period_us == 0) return std::nullopt;
  const std::string counts = kernel_file(folder + "/cpu.stat");
  return CpuQuota{static_cast<double>(*quota_us) / static_cast<double>(period_us),
                  statistic(counts, "nr_periods"), statistic(counts, "nr_throttled"),
                  1000 * statistic(counts, "throttled_usec") + statistic(counts, "throttled_time")};
}

std::optional<MemoryLimit> memory_limit_in(const std::string& folder) {
  constexpr uint64_t beyond_any_machine = uint64_t{1} << 60;  // as version 1 writes "no limit"
  const std::string version_2_limit = kernel_file(folder + "/memory.max");
  const bool is_version_2 = !version_2_limit.empty();
  const std::optional<uint64_t> limit =
      leading_number(is_version_2 ? version_2_limit : kernel_file(folder + "/memory.limit_in_bytes"));
  if (!limit || *limit >= beyond_any_machine) return std::nullopt;
  const uint64_t charged =
      leading_number(kernel_file(folder + (is_version_2 ? "/memory.current" : "/memory.usage_in_bytes")))
          .value_or(0);
  const std::string counts = kernel_file(folder + "/memory.stat");
  const std::string prefix = is_version_2 ? "" : "total_";
  const uint64_t cached =
      statistic(counts, prefix + "active_file") + statistic(counts, prefix + "inactive_file");
  return MemoryLimit{*limit, charged - std::min(charged, cached)};
}

}  // namespace

ControlGroup::ControlGroup(int64_t process, const std::string& proc_folder) {
  const std::string memberships = kernel_file(proc_folder + '/' + std::to_string(process) + "/cgroup");
  const std::string mounts = kernel_file(proc_folder + "/self/mountinfo");
  cpu_folders_ = group_folders(memberships, mounts, "cpu");
  memory_folders_ = group_folders(memberships, mounts, "memory");
}

// Of equal quotas the innermost does the throttling.
std::optional<CpuQuota> ControlGroup::cpu_quota() const {
  std::optional<CpuQuota> tightest;
  for (const std::string& folder : cpu_folders_) {
    const std::optional<CpuQuota> quota = cpu_quota_in(folder);
    if (quota && (!tightest || quota->cores <= tightest->cores)) tightest = quota;
  }
  return tightest;
}

std::optional<MemoryLimit> ControlGroup::memory_limit() const {
  std::optional<MemoryLimit> tightest;
  for (const std::string& folder : memory_folders_) {
    const std::optional<MemoryLimit> limit = memory_limit_in(folder);
    if (limit && (!tightest || limit->free_bytes() <= tightest->free_bytes())) tightest = limit;
  }
  return tightest;
}

}  // namespace pvanalyze::system

#include "pvanalyze/base/process_facts.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <filesystem>

#include "proc_file.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::system {
namespace {

std::vector<std::string> zero_ended_strings(std::string_view text) {
  if (text.ends_with('\0')) text.remove_suffix(1);
  if (text.empty()) return {};
  const std::vector<std::string_view> parts = split(text, '\0');
  return {parts.begin(), parts.end()};
}

// The fields of /proc/ID/stat from the third on. The name before them may hold spaces and brackets.
std::vector<std::string> stat_fields(int64_t id) {
  const std::string line = ProcFile("/proc/" + std::to_string(id) + "/stat").read().value_or("");
  const size_t name_end = line.rfind(") ");
  if (name_end == std::string::npos) return {};
  const std::vector<std::string_view> fields = split(std::string_view(line).substr(name_end + 2), ' ');
  return {fields.begin(), fields.end()};
}

}  // namespace

int64_t own_process_id() {
  return getpid();
}

bool process_exists(int64_t id) {
  if (id <= 0 || id > INT32_MAX || (kill(static_cast<pid_t>(id), 0) != 0 && errno != EPERM)) return false;
  const std::vector<std::string> fields = stat_fields(id);
  return fields.empty() || fields.front() != "Z";
}

std::vector<int64_t> process_ids() {
  std::vector<int64_t> ids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    std::string_view digits = name;
    if (const std::optional<int64_t> id = take_proc_number(digits)) ids.push_back(*id);
  }
  std::sort(ids.begin(), ids.end());
  return ids;
}

std::optional<ProcessFacts> facts_of(int64_t id) {
  constexpr size_t start_time_field = 22 - 3;
  const std::vector<std::string> fields = stat_fields(id);
  if (fields.size() <= start_time_field) return std::nullopt;
  const std::string folder = "/proc/" + std::to_string(id);
  ProcessFacts facts{innermost_id(folder, id), fields[start_time_field], folder + "/root", folder + "/cwd",
                     zero_ended_strings(ProcFile(folder + "/cmdline").read().value_or(""))};
  if (const std::optional<std::string> environment = ProcFile(folder + "/environ").read()) {
    facts.environment.emplace();
    for (const std::string& entry : zero_ended_strings(*environment)) {
      const size_t sign = entry.find('=');
      if (sign != std::string::npos)
        facts.environment->emplace(entry.substr(0, sign), entry.substr(sign + 1));
    }
  }
  std::error_code ignored;
  facts.executable = std::filesystem::read_symlink(folder + "/exe", ignored).string();
  facts.mount_namespace = std::filesystem::read_symlink(folder + "/ns/mnt", ignored).string() +
                          std::filesystem::read_symlink(facts.root_folder, ignored).string();
  return facts;
}

std::optional<uint64_t> process_cpu_ns([[maybe_unused]] int64_t id) {
#ifdef __linux__
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(static_cast<pid_t>(id), &clock) == 0 && clock_gettime(clock, &time) == 0)
    return static_cast<uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
#endif
  return std::nullopt;
}

}  // namespace pvanalyze::system

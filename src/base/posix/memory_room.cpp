#include "pvanalyze/base/memory_room.h"

#include <algorithm>
#include <optional>
#include <string>

#include "proc_file.h"
#include "pvanalyze/base/control_group.h"

namespace pvanalyze::system {
namespace {

// Nothing for "unlimited".
std::optional<uint64_t> labelled_size(const std::string& path, std::string_view label, uint64_t unit_bytes) {
  const std::string text = ProcFile(path).read().value_or("");
  const size_t at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  std::string_view rest = std::string_view(text).substr(at + label.size());
  const std::optional<int64_t> number = take_proc_number(rest);
  return number ? std::optional(static_cast<uint64_t>(*number) * unit_bytes) : std::nullopt;
}

}  // namespace

std::vector<MemoryRoom> memory_rooms_of(int64_t process) {
  constexpr uint64_t kib = 1024;
  std::vector<MemoryRoom> rooms;
  if (const std::optional<MemoryLimit> limit = ControlGroup(process).memory_limit())
    rooms.push_back({"its control group's limit", limit->limit_bytes, limit->free_bytes()});

  const std::string folder = "/proc/" + std::to_string(process);
  const auto add_own_limit = [&](std::string_view name, std::string_view limit_label,
                                 std::string_view use_label) {
    const std::optional<uint64_t> limit = labelled_size(folder + "/limits", limit_label, 1);
    const std::optional<uint64_t> used = labelled_size(folder + "/status", use_label, kib);
    if (limit && used) rooms.push_back({name, *limit, *limit - std::min(*limit, *used)});
  };
  add_own_limit("its 'ulimit -v'", "Max address space", "\nVmSize:");
  add_own_limit("its 'ulimit -d'", "Max data size", "\nVmData:");

  const std::optional<uint64_t> total = labelled_size("/proc/meminfo", "MemTotal:", kib);
  const std::optional<uint64_t> available = labelled_size("/proc/meminfo", "MemAvailable:", kib);
  if (total && available) rooms.push_back({"the machine's memory", *total, *available});
  return rooms;
}

}  // namespace pvanalyze::system

#include "pvanalyze/base/process_usage.h"

#include <bit>

#include "pvanalyze/base/process_facts.h"
#include "wide.h"
// They need the types of windows.h.
#include <psapi.h>
#include <tlhelp32.h>

namespace pvanalyze::system {
namespace {

// 0 for a process that has ended.
uint32_t thread_count_of(int64_t process) {
  HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  PROCESSENTRY32W entry{};
  entry.dwSize = sizeof entry;
  BOOL found = Process32FirstW(snapshot, &entry);
  while (found && entry.th32ProcessID != process) found = Process32NextW(snapshot, &entry);
  CloseHandle(snapshot);
  return found ? entry.cntThreads : 0;
}

// The mask is empty for a process with threads in several groups of processors.
uint32_t core_count_of(HANDLE process) {
  DWORD_PTR own = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(process, &own, &all);
  return own != 0 ? static_cast<uint32_t>(std::popcount(own)) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

}  // namespace

std::optional<ProcessUsage> usage_of(int64_t process) {
  const std::optional<uint64_t> cpu_ns = process_cpu_ns(process);
  const uint32_t threads = thread_count_of(process);
  if (!cpu_ns || threads == 0) return std::nullopt;
  HANDLE handle = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(process));
  if (handle == nullptr) return std::nullopt;
  PROCESS_MEMORY_COUNTERS memory{};
  std::optional<ProcessUsage> usage;
  if (K32GetProcessMemoryInfo(handle, &memory, sizeof memory))
    usage = {*cpu_ns, memory.WorkingSetSize, memory.PagefileUsage, threads, core_count_of(handle)};
  CloseHandle(handle);
  return usage;
}

}  // namespace pvanalyze::system

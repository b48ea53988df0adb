#include "pvanalyze/base/memory_room.h"

#include "wide.h"

namespace pvanalyze::system {

// The limit of another process's job cannot be read.
std::vector<MemoryRoom> memory_rooms_of(int64_t /*process*/) {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  if (!GlobalMemoryStatusEx(&status)) return {};
  return {{"the machine's memory", status.ullTotalPhys, status.ullAvailPhys},
          {"the machine's commit limit", status.ullTotalPageFile, status.ullAvailPageFile}};
}

}  // namespace pvanalyze::system

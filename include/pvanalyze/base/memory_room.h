// How much more memory another process may take. src/base/posix and src/base/windows implement it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace pvanalyze::system {

struct MemoryRoom {
  std::string_view limit_name;  // "its control group's limit"
  uint64_t limit_bytes = 0;
  uint64_t free_bytes = 0;
};

// One for each limit that holds for it. None on macOS.
std::vector<MemoryRoom> memory_rooms_of(int64_t process);

}  // namespace pvanalyze::system

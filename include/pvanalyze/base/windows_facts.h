// What recording with the Windows kernel depends on. src/base/posix and src/base/windows implement it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pvanalyze::system {

struct WindowsFacts {
  std::string system_folder;  // System32
  uint32_t build = 0;
  bool is_administrator = false;  // this process is, and not only its user
};

// Nothing on other systems.
std::optional<WindowsFacts> windows_facts();

}  // namespace pvanalyze::system

#include "pvanalyze/base/windows_facts.h"

namespace pvanalyze::system {

std::optional<WindowsFacts> windows_facts() {
  return std::nullopt;
}

}  // namespace pvanalyze::system

// The distinct call stacks of a pass, as addresses. Views last as long as the table.
#pragma once

#include <deque>
#include <span>
#include <string_view>
#include <vector>

#include "pvanalyze/base/hash.h"
#include "pvanalyze/trace/event.h"

namespace pvanalyze {

class StackTable {
 public:
  // Equal addresses get equal ids. An empty stack is StackId::none.
  StackId intern(Bytes addresses, size_t pointer_size);

  // Innermost frame first.
  std::span<const uint64_t> addresses(StackId stack) const;

 private:
  std::deque<std::vector<uint64_t>> stacks_;
  HashMap<std::string_view, StackId> ids_;  // keyed by the bytes of the vectors above
  std::vector<uint64_t> scratch_;
};

}  // namespace pvanalyze

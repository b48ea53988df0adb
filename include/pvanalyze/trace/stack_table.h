// The distinct call stacks of a pass, as addresses. Views last as long as the table.
#pragma once

#include <span>
#include <vector>

#include "pvanalyze/base/sequence_interner.h"
#include "pvanalyze/trace/event.h"

namespace pvanalyze {

class StackTable {
 public:
  // Equal addresses get equal ids. An empty stack is StackId::none.
  StackId intern(Bytes addresses, size_t pointer_size);

  // Innermost frame first.
  std::span<const uint64_t> addresses(StackId stack) const;

  // After the pass: frees the memory that only `intern` needs.
  void close() { stacks_.close(); }

 private:
  SequenceInterner<uint64_t, size_t> stacks_;  // numbered from 0, which is 1 less than their ids
  std::vector<uint64_t> scratch_;
};

}  // namespace pvanalyze

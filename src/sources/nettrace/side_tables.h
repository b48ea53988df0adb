// The blocks that events refer to by number: stacks, and in version 6 threads and label lists. The numbers
// are given out again after a sequence point, so they are resolved in file order, before any sorting.
#pragma once

#include <optional>
#include <vector>

#include "block_scanner.h"
#include "id_table.h"
#include "pvanalyze/base/hash.h"
#include "pvanalyze/trace/stack_table.h"

namespace pvanalyze::nettrace {

// Reads its blocks only when one of their stacks is asked for, and interns only those asked for.
class RegionStacks {
 public:
  RegionStacks(StackTable& table, uint8_t pointer_size) : table_(table), pointer_size_(pointer_size) {}

  void add_block(const Block& block);
  void forget();

  // An unknown id is no stack.
  StackId resolve(uint32_t id) {
    const std::optional<StackId>& interned = stacks_[id].interned;
    return interned && id < first_unread_id_ ? *interned : intern(id);
  }

  uint64_t damaged_blocks() const { return damaged_blocks_; }

 private:
  struct Entry {
    Bytes addresses;
    std::optional<StackId> interned;
  };

  StackId intern(uint32_t id);
  void read_unread_blocks();
  bool read_block(Bytes content);

  StackTable& table_;
  uint8_t pointer_size_;  // 4 or 8
  std::vector<std::vector<uint8_t>> copies_;
  std::vector<Bytes> unread_;
  uint32_t first_unread_id_ = UINT32_MAX;
  IdTable<Entry> stacks_;
  uint64_t damaged_blocks_ = 0;
};

class ThreadTable {
 public:
  explicit ThreadTable(ProcessId default_process) : unknown_{default_process, ThreadId{-1}} {}

  // False for damage.
  bool add_block(Bytes block);
  void remove(uint64_t index) { threads_.erase(index); }
  void forget() { threads_ = decltype(threads_)(); }
  ThreadKey resolve(uint64_t index) const;

 private:
  ThreadKey unknown_;
  HashMap<uint64_t, ThreadKey> threads_;
};

// What a label list says of an event, as far as that changes an answer.
struct Labels {
  std::optional<uint8_t> version;
  Guid activity;
  Guid related_activity;
};

class LabelLists {
 public:
  // False for damage.
  bool add_block(Bytes block);
  void forget() { lists_ = decltype(lists_)(); }

  // Null if the list says none of that. Valid until the next block.
  const Labels* find(uint32_t list) const;

 private:
  HashMap<uint32_t, Labels> lists_;
};

}  // namespace pvanalyze::nettrace

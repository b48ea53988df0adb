#include "side_tables.h"

#include <algorithm>

#include "pvanalyze/base/prefetch.h"
#include "pvanalyze/sources/nettrace/block_content.h"

namespace pvanalyze::nettrace {
namespace {

void skip_text(ByteReader& reader) {
  reader.skip(reader.varuint());
}

// Entries have no sizes, so an unknown kind hides the rest of its row.
void read_thread_entries(ByteReader& row, ThreadKey& key) {
  while (!row.empty()) {
    switch (row.u8()) {
      case 4: skip_text(row); [[fallthrough]];  // a key, then its value
      case 1: skip_text(row); break;            // the name
      case 2: key.process = static_cast<ProcessId>(row.varuint()); break;
      case 3: key.thread = static_cast<ThreadId>(row.varuint()); break;
      default: return;
    }
  }
}

// False for an unknown kind.
bool skip_label(ByteReader& reader, unsigned kind) {
  switch (kind) {
    case 3: reader.skip(16); break;  // a trace id
    case 4:                          // a span id
    case 8: reader.skip(8); break;   // keywords
    case 5:                          // a key and a text
      skip_text(reader);
      skip_text(reader);
      break;
    case 6:  // a key and a number
      skip_text(reader);
      reader.varuint();
      break;
    case 7:                         // an opcode
    case 9: reader.skip(1); break;  // a level
    default: return false;
  }
  return true;
}

}  // namespace

// A stream's block is copied, since holding on to it would hold on to all the events around it too.
void RegionStacks::add_block(const Block& block) {
  const Bytes content = block.content;
  unread_.push_back(block.owner ? copies_.emplace_back(content.begin(), content.end()) : content);
  first_unread_id_ = std::min(first_unread_id_, ByteReader(content).u32());
}

void RegionStacks::forget() {
  copies_.clear();
  unread_.clear();
  first_unread_id_ = UINT32_MAX;
  stacks_.clear();
}

void RegionStacks::read_unread_blocks() {
  for (const Bytes block : unread_) {
    if (!read_block(block)) ++damaged_blocks_;
  }
  unread_.clear();
  first_unread_id_ = UINT32_MAX;
}

StackId RegionStacks::intern(uint32_t id) {
  if (id >= first_unread_id_ || id >= stacks_.dense_size()) read_unread_blocks();
  const Entry& entry = stacks_[id];
  if (entry.interned || entry.addresses.empty()) return entry.interned.value_or(StackId::none);
  const StackId stack = table_.intern(entry.addresses, pointer_size_);
  stacks_.set(id, {{}, stack});
  return stack;
}

bool RegionStacks::read_block(Bytes content) {
  prefetch(content);  // Each size tells where the next one is, so each would wait for memory.
  const std::optional<StackBlock> block = StackBlock::read(content);
  if (!block) return false;
  size_t all_sizes = 0;
  for (const Bytes addresses : block->stacks) all_sizes |= addresses.size();
  if (all_sizes % pointer_size_ != 0) return false;
  uint32_t id = block->first_id;
  for (const Bytes addresses : block->stacks) stacks_.set(id++, {addresses, std::nullopt});
  return true;
}

bool ThreadTable::add_block(Bytes block) {
  ByteReader reader(block);
  while (!reader.empty()) {
    ByteReader row(reader.bytes(reader.u16()));
    const uint64_t index = row.varuint();
    ThreadKey key = unknown_;
    read_thread_entries(row, key);
    if (!row.ok()) return false;
    threads_[index] = key;
  }
  return true;
}

ThreadKey ThreadTable::resolve(uint64_t index) const {
  const auto found = threads_.find(index);
  return found == threads_.end() ? unknown_ : found->second;
}

bool LabelLists::add_block(Bytes block) {
  constexpr unsigned activity_label = 1;
  constexpr unsigned related_activity_label = 2;
  constexpr unsigned version_label = 10;
  constexpr unsigned ends_list = 0x80;
  ByteReader reader(block);
  uint32_t id = reader.u32();
  for (size_t lists = reader.backed_count(reader.u32(), 2); lists > 0 && reader.ok();) {
    const unsigned head = reader.u8();
    const unsigned kind = head & ~ends_list;
    if (kind == version_label) {
      lists_[id].version = reader.u8();
    } else if (kind == activity_label) {
      lists_[id].activity = Guid::from(reader.bytes(sizeof(Guid)));
    } else if (kind == related_activity_label) {
      lists_[id].related_activity = Guid::from(reader.bytes(sizeof(Guid)));
    } else if (!skip_label(reader, kind)) {
      break;  // Labels have no sizes, so one from a later version hides the rest.
    }
    if ((head & ends_list) != 0) {
      ++id;
      --lists;
    }
  }
  return reader.ok();
}

const Labels* LabelLists::find(uint32_t list) const {
  const auto found = lists_.find(list);
  return found == lists_.end() ? nullptr : &found->second;
}

}  // namespace pvanalyze::nettrace

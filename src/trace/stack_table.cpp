#include "pvanalyze/trace/stack_table.h"

#include "pvanalyze/base/interner.h"
#include "pvanalyze/base/limits.h"

namespace pvanalyze {
namespace {

std::string_view key_of(const std::vector<uint64_t>& addresses) {
  return {reinterpret_cast<const char*>(addresses.data()), addresses.size() * sizeof(uint64_t)};
}

}  // namespace

StackId StackTable::intern(Bytes addresses, size_t pointer_size) {
  const size_t frames = addresses.size() / pointer_size;
  if (frames == 0) return StackId::none;
  if (frames > limits::stack_frames) limits::refuse("the depth of a stack", limits::stack_frames);

  scratch_.resize(frames);
  if (pointer_size == sizeof(uint64_t)) {
    std::memcpy(scratch_.data(), addresses.data(), frames * sizeof(uint64_t));
  } else {
    ByteReader reader(addresses);
    for (uint64_t& address : scratch_) address = reader.u32();
  }
  if (const auto found = ids_.find(key_of(scratch_)); found != ids_.end()) return found->second;

  stacks_.push_back(scratch_);
  const auto id = static_cast<StackId>(stacks_.size());
  ids_.emplace(key_of(stacks_.back()), id);
  return id;
}

std::span<const uint64_t> StackTable::addresses(StackId stack) const {
  if (stack == StackId::none) return {};
  return stacks_[index_of(stack) - 1];
}

}  // namespace pvanalyze

#include "joined_stacks.h"

namespace pvanalyze::etl {

StackId JoinedStacks::join(const StackParts& parts) {
  addresses_.clear();
  for (const StackPart& part : {parts.kernel, parts.user}) {
    if (part.empty()) continue;
    const auto addresses = (part.is_of_first_pass ? first_pass_().stacks() : stacks_).addresses(part.stack);
    addresses_.insert(addresses_.end(), addresses.begin(), addresses.end());
  }
  if (parts.sampled_address != 0 && (addresses_.empty() || addresses_.front() != parts.sampled_address)) {
    addresses_.insert(addresses_.begin(), parts.sampled_address);
  }
  const Bytes bytes(reinterpret_cast<const uint8_t*>(addresses_.data()),
                    addresses_.size() * sizeof(uint64_t));
  const StackId stack = stacks_.intern(bytes, sizeof(uint64_t));

  constexpr size_t largest_cache = size_t{1} << 17;
  if (++misses_ > cache_.size() / 2 && cache_.size() < largest_cache) cache_.assign(4 * cache_.size(), {});
  cache_[place_of(parts)] = {parts, stack};
  return stack;
}

}  // namespace pvanalyze::etl

#include "pvanalyze/listings/jit/tier_difference.h"

#include <map>

namespace pvanalyze::jit {

// Overloads can have one name, since the JIT calls every reference "byref". They come in the same order.
std::vector<TierDifference> compare_tiers(const Listings& first, const Listings& optimized) {
  std::multimap<std::string_view, const Listing*> unpaired;
  for (const Listing& listing : optimized) unpaired.emplace(listing.name, &listing);
  std::vector<TierDifference> differences;
  for (const Listing& before : first) {
    const auto [pair, end] = unpaired.equal_range(before.name);
    if (pair == end) continue;
    const Listing& after = *pair->second;
    unpaired.erase(pair);
    if (!before.code_bytes || !after.code_bytes) continue;
    differences.push_back({before.name, *before.code_bytes, *after.code_bytes,
                           marked_differences(before.lines, after.lines, without_addresses)});
  }
  return differences;
}

}  // namespace pvanalyze::jit

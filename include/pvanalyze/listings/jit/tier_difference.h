// How a method's code changes from tier 0 to optimised.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/listings/jit/jit_output.h"

namespace pvanalyze::jit {

struct TierDifference {
  std::string name;
  uint32_t first_bytes = 0;
  uint32_t optimized_bytes = 0;
  TextLines lines;  // marked with "-" and "+"
};

// For each method that has a whole listing in both.
std::vector<TierDifference> compare_tiers(const Listings& first, const Listings& optimized);

}  // namespace pvanalyze::jit

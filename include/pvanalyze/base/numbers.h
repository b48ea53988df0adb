// Arithmetic that several layers need.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace pvanalyze {

// Half to even, as .NET's Math.Round does.
inline double round_to(double value, int decimals) {
  double scale = 1;
  for (int i = 0; i < decimals; ++i) scale *= 10;
  return std::nearbyint(value * scale) / scale;
}

inline double percent_of(double part, double whole) {
  return whole > 0 ? 100 * part / whole : 0;
}

// Cuts off the fraction. Unlike a cast, it is defined for whatever a damaged trace leads to.
inline int64_t to_integer(double value) {
  constexpr double bound = 9e18;
  return std::isnan(value) ? 0 : static_cast<int64_t>(std::clamp(value, -bound, bound));
}

inline int64_t round_to_integer(double value) {
  return to_integer(std::nearbyint(value));
}

}  // namespace pvanalyze

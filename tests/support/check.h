// Catch2, in version 2 or 3, and the few helpers that most tests use.
#pragma once

#ifdef PVANALYZE_CATCH2_V2
#include <catch2/catch.hpp>
#else
#include <catch2/catch_all.hpp>
#endif

#include <string>

#include "support/program.h"
#include "support/runtime_trace.h"

namespace pvanalyze::test {

#ifdef PVANALYZE_CATCH2_V2
inline auto has(const std::string& part) {
  return Catch::Matchers::Contains(part);
}
#else
using Catch::Approx;
inline auto has(const std::string& part) {
  return Catch::Matchers::ContainsSubstring(part);
}
#endif

inline Approx about(double value, double margin = 1e-6) {
  return Approx(value).epsilon(0).margin(margin);
}
inline Approx within_percent(double value, double percent) {
  return about(value, value * percent / 100);
}

}  // namespace pvanalyze::test

// The files in testdata/listings, for the tests of `il` and `asm`.
#pragma once

#include <string>

#include "support/files.h"

namespace pvanalyze::test {

inline std::filesystem::path listings_folder() {
  return source_root / "testdata/listings";
}

// In quotes, for a command line.
inline std::string listing_file(const std::string& name) {
  return "'" + (listings_folder() / name).string() + "'";
}

}  // namespace pvanalyze::test

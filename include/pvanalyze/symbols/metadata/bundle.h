// Takes the assemblies out of a single-file bundle, which is a native program with files appended to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze::metadata {

// Whether it begins as an assembly or a native program does.
bool looks_like_program(Bytes file);

struct BundledAssembly {
  std::string name;  // its file's, without ".dll"
  Bytes stored;      // points into the bundle
  std::optional<uint64_t> unpacked_size;

  // Throws InputError.
  std::vector<uint8_t> content() const;
};

// The program's own assembly is the first. Empty if the file is no bundle. Throws InputError if it is a
// damaged one.
std::vector<BundledAssembly> read_bundle(Bytes file);

}  // namespace pvanalyze::metadata

// Maps a file into memory, and survives its shrinking.
#pragma once

#include <memory>

#include "pvanalyze/base/storage.h"

namespace pvanalyze {

// Null if the system will not map this file.
std::unique_ptr<Storage> map_descriptor(int descriptor, size_t size);

}  // namespace pvanalyze

// Maps a file into memory. Windows lets nobody shrink a file while it is mapped.
#pragma once

#include <memory>

#include "pvanalyze/base/storage.h"
#include "wide.h"

namespace pvanalyze {

// Null if the system will not map this file.
std::unique_ptr<Storage> map_handle(HANDLE file, size_t size);

}  // namespace pvanalyze

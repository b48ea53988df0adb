// Reads the files that listings are made from.
#pragma once

#include <memory>
#include <string>

#include "pvanalyze/base/storage.h"

namespace pvanalyze {

// "-" is standard input. Throws InputError with the reason alone.
std::unique_ptr<Storage> read_whole_file(const std::string& path);

bool is_regular_file(const std::string& path);

// Whether it is UTF-8, or UTF-16 with a byte order mark, as editors and shells save text.
bool looks_like_text(Bytes file);

// In valid UTF-8, without a byte order mark.
std::string decoded_text(Bytes file);

}  // namespace pvanalyze

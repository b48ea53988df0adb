// The checksums that compilers keep of source files, as raw bytes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace pvanalyze {

inline constexpr size_t sha1_bytes = 20;

std::string sha1_of(std::string_view content);
std::string sha256_of(std::string_view content);

}  // namespace pvanalyze

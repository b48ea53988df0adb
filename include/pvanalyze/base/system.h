// What the program asks of the operating system, apart from files. src/base/posix and src/base/windows
// implement it.
#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace pvanalyze::system {

// Readies the standard streams and signals, and returns the arguments after the program's name, in UTF-8.
std::vector<std::string> start(int argc, char** argv);

// The cores that this process may run on.
size_t core_count();

// Columns of the terminal on standard output, if it is one.
std::optional<size_t> terminal_width();

std::optional<std::tm> local_time(int64_t seconds_since_1970);

// Such as /dev/stdout or NUL. It may lead to a regular file, but that is the shell's business and not ours.
bool names_a_stream(const std::string& path);

inline std::filesystem::path to_path(const std::string& utf8) {
  return std::u8string(utf8.begin(), utf8.end());
}

inline std::string to_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace pvanalyze::system

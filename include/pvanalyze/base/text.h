// Small operations on UTF-8 text that do not depend on the locale. Views point into the argument.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pvanalyze {

// Lower case for the Latin, Greek and Cyrillic alphabets; all else stays.
std::string fold_case(std::string_view text);
bool contains_ignoring_case(std::string_view text, std::string_view part);
bool equals_ignoring_case(std::string_view a, std::string_view b);
bool ends_with_ignoring_case(std::string_view text, std::string_view suffix);

// With its first letter in upper case, if that is an ASCII one.
std::string capitalized(std::string_view text);

std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);

// What follows the last slash or backslash: a trace's paths may come from any system.
std::string_view file_name_of(std::string_view path);

// The file name less a final ".dll" or ".exe".
std::string_view program_name_of(std::string_view path);

// The candidate that `typed` most likely is a slip for, or an empty view.
std::string_view closest_match(std::string_view typed, std::span<const std::string> candidates);

enum class Shell : uint8_t { posix, windows };

#ifdef _WIN32
inline constexpr Shell native_shell = Shell::windows;
#else
inline constexpr Shell native_shell = Shell::posix;
#endif

// `word` as the shell needs it to be written. On Windows that suits PowerShell, and cmd too unless the word
// has a $ or a backtick.
std::string shell_quoted(std::string_view word, Shell shell = native_shell);

}  // namespace pvanalyze

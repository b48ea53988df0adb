#include "pvanalyze/base/text.h"

#include <algorithm>
#include <numeric>

#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

char32_t to_lower(char32_t code) {
  const auto in = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  if (in('A', 'Z') || (in(0xC0, 0xDE) && code != 0xD7) || in(0x391, 0x3AB) || in(0x410, 0x42F)) {
    return code + 0x20;
  }
  if (in(0x400, 0x40F)) return code + 0x50;
  // Latin Extended-A pairs each capital with the next code point.
  if (in(0x100, 0x12F) || in(0x132, 0x137) || in(0x14A, 0x177)) return code | 1;
  if (in(0x139, 0x148) || in(0x179, 0x17E)) return code + (code & 1);
  return code;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string in_quotes(std::string_view word, char quote, std::string_view escaped_quote) {
  std::string quoted(1, quote);
  for (const char& letter : word) quoted += letter == quote ? escaped_quote : std::string_view(&letter, 1);
  return quoted + quote;
}

}  // namespace

std::string fold_case(std::string_view text) {
  std::string folded;
  folded.reserve(text.size());
  while (!text.empty()) append_code_point(folded, to_lower(take_code_point(text)));
  return folded;
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return part.empty() || fold_case(text).find(fold_case(part)) != std::string::npos;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && fold_case(a) == fold_case(b);
}

bool ends_with_ignoring_case(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() &&
         equals_ignoring_case(text.substr(text.size() - suffix.size()), suffix);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string_view file_name_of(std::string_view path) {
  const size_t slash = path.find_last_of("/\\");
  return slash == std::string_view::npos ? path : path.substr(slash + 1);
}

std::string_view program_name_of(std::string_view path) {
  std::string_view name = file_name_of(path);
  if (ends_with_ignoring_case(name, ".dll") || ends_with_ignoring_case(name, ".exe")) name.remove_suffix(4);
  return name;
}

std::string_view closest_match(std::string_view typed, std::span<const std::string> candidates) {
  const std::string folded = fold_case(typed);
  std::string_view best;
  size_t best_distance = typed.size() < 6 ? 3 : 4;
  for (const std::string& candidate : candidates) {
    const bool abbreviated = folded.size() > 1 && candidate.starts_with(folded);
    const size_t distance = abbreviated ? 1 : edit_distance(folded, candidate);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string shell_quoted(std::string_view word, Shell shell) {
  const std::string plain =
      std::string("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:") +
      (shell == Shell::posix ? ",@%" : "\\");
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string(word);
  if (shell == Shell::posix) return in_quotes(word, '\'', "'\\''");
  if (word.find_first_of("$`") != std::string_view::npos) return in_quotes(word, '\'', "''");
  // A backslash would take the closing quote's meaning away.
  return in_quotes(std::string(word) + (word.ends_with('\\') ? "\\" : ""), '"', "\"\"");
}

std::string capitalized(std::string_view text) {
  std::string result(text);
  if (!result.empty() && result[0] >= 'a' && result[0] <= 'z')
    result[0] = static_cast<char>(result[0] - 'a' + 'A');
  return result;
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/requests/endpoint_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "pvanalyze/base/secrets.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

constexpr size_t longest_path = 300;
constexpr size_t most_route_values = 32;

struct RouteValue {
  std::string_view name;
  std::string_view value;
};

// MVC and Razor Pages name their endpoints by these, so they stay in the path.
bool names_the_endpoint(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>({"controller", "action", "area", "page", "handler"});
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::vector<RouteValue> parse_route_values(std::string_view text) {
  std::vector<RouteValue> values;
  while (text.starts_with('[') && text.ends_with(']') && values.size() < most_route_values) {
    const size_t end = std::min(text.find("],["), text.size() - 1);
    const std::string_view pair = text.substr(1, end - 1);
    if (const size_t comma = pair.find(", "); comma != std::string_view::npos)
      values.push_back({pair.substr(0, comma), pair.substr(comma + 2)});
    text.remove_prefix(std::min(end + 2, text.size()));
  }
  return values;
}

// A path is escaped, and a route value is not, except that it keeps an escaped slash.
std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = 0;
    const char* const digits = text.data() + i + 1;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && byte != '/') {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

bool is_word_character(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0;
}

// The last place where the value stands between slashes or, failing that, between any
// punctuation, as in {file}.{extension}.
size_t place_of_value(std::string_view path, std::string_view value) {
  for (const bool whole_segment : {true, false}) {
    const auto is_edge = [&](size_t at) {
      return at >= path.size() || (whole_segment ? path[at] == '/' : !is_word_character(path[at]));
    };
    for (size_t stop = path.size(); stop > value.size(); --stop) {
      const size_t at = stop - value.size();
      if (is_edge(stop) && is_edge(at - 1) && path.substr(at, value.size()) == value) return at;
    }
  }
  return std::string_view::npos;
}

bool looks_like_id(std::string_view segment) {
  constexpr size_t shortest_hexadecimal = 16;
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_of_guid = [&](char c) {
    return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f') || c == '-';
  };
  if (looks_like_token(segment)) return true;
  if (segment.size() >= shortest_hexadecimal) return std::all_of(segment.begin(), segment.end(), is_of_guid);
  return !segment.empty() && std::all_of(segment.begin(), segment.end(), is_digit);
}

}  // namespace

void make_plain(std::string& path) {
  path.erase(std::find_if(path.begin(), path.end(), [](char c) { return c == '?' || c == '#'; }), path.end());
  if (path.size() > longest_path) path.resize(first_units(path, longest_path).size());
  if (path.empty()) path = "/";
}

std::string_view without_last_slash(std::string_view path) {
  return path.size() > 1 && path.ends_with('/') ? path.substr(0, path.size() - 1) : path;
}

std::string route_from_values(std::string_view path, std::string_view route_values) {
  // The values come in the order of the route. Going backwards gives equal values their own places.
  const std::vector<RouteValue> values = parse_route_values(route_values);
  const std::string decoded = percent_decoded(path);
  std::string unclaimed = decoded;  // with zeros where a value has been found
  std::vector<std::pair<size_t, const RouteValue*>> places;
  for (auto entry = values.rbegin(); entry != values.rend(); ++entry) {
    if (entry->value.empty() || names_the_endpoint(entry->name)) continue;
    const size_t at = place_of_value(unclaimed, entry->value);
    if (at == std::string_view::npos || entry->value.find('\0') != std::string_view::npos) continue;
    unclaimed.replace(at, entry->value.size(), entry->value.size(), '\0');
    places.emplace_back(at, &*entry);
  }
  if (places.empty()) return std::string(without_last_slash(path));

  std::sort(places.rbegin(), places.rend());
  std::string route = decoded;
  for (const auto& [at, entry] : places)
    route.replace(at, entry->value.size(), fmt::format("{{{}}}", entry->name));
  return from_utf8(as_bytes(without_last_slash(route)));
}

std::optional<std::string> route_from_log(std::string_view message) {
  const size_t lead = message.find("'HTTP: ");
  const size_t begin = message.find('/', lead);
  if (lead == std::string_view::npos || begin == std::string_view::npos) return std::nullopt;
  const size_t end = std::min(message.find(" => ", begin), message.rfind('\''));
  if (end <= begin) return std::nullopt;

  // "{*rest}", "{id:int}" and "{id?}" lose all but the name. A constraint may hold braces of its own.
  std::string route;
  size_t depth = 0;
  bool in_name = false;
  for (const char c : first_units(message.substr(begin, end - begin), longest_path)) {
    if (c == '{' && depth++ == 0) in_name = true;
    if (c == ':' || c == '?' || c == '=') in_name = false;
    if (c == '}' && depth > 0) --depth;
    if (depth == 0 || (in_name && c != '*')) route += c;
  }
  return std::string(without_last_slash(route));
}

void append_guessed_route(std::string& out, std::string_view path) {
  path = without_last_slash(path);
  size_t copied = 0;
  for (size_t begin = 0, end = 0; begin < path.size(); begin = end + 1) {
    for (end = begin; end < path.size() && path[end] != '/';) ++end;
    if (!looks_like_id(path.substr(begin, end - begin))) continue;
    out.append(path.substr(copied, begin - copied)).append("{id}");
    copied = end;
  }
  out.append(path.substr(copied));
}

bool fits_route(std::string_view name, std::string_view route) {
  const std::vector<std::string_view> found = split(name, '/');
  const std::vector<std::string_view> wanted = split(route, '/');
  return std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(),
                    [](std::string_view segment, std::string_view pattern) {
                      return (pattern.starts_with('{') && pattern.ends_with('}')) ||
                             equals_ignoring_case(segment, pattern);
                    });
}

}  // namespace pvanalyze

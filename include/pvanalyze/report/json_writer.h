// Prints JSON as it is made, so that a result need never be held whole.
//
// It also prints the documents that are, because the library's own way breaks the rules of the output: whole
// numbers have no fraction, a number that is not finite is a string, and bad UTF-8 is replaced.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <concepts>
#include <string_view>
#include <vector>

#include "pvanalyze/base/output.h"

namespace pvanalyze {

// In every result this key holds the path of a URL, whose secrets are known only by that.
inline constexpr std::string_view url_path_key = "path";

enum class JsonStyle : uint8_t {
  indented,
  compact,
  in_html,  // compact, and unable to end the script element that it stands in
};

// A new line follows each outermost value.
class JsonWriter {
 public:
  explicit JsonWriter(Output& out, JsonStyle style = JsonStyle::indented) : out_(out), style_(style) {}

  void begin_object() { open('{', '}'); }
  void begin_array() { open('[', ']'); }
  void end();

  JsonWriter& key(std::string_view name);

  void null() { literal("null"); }
  void boolean(bool value) { literal(value ? "true" : "false"); }
  void text(std::string_view value);
  void number(double value);
  void number(float value);

  template <std::integral Integer>
  void number(Integer value) {
    const fmt::format_int digits(value);
    literal({digits.data(), digits.size()});
  }

  void document(const nlohmann::ordered_json& value);

  // Adds those of an object to the one that is open.
  void members(const nlohmann::ordered_json& object);

 private:
  void open(char opener, char closer);
  void literal(std::string_view characters);
  void begin_value();
  void end_value();
  void new_line();
  void quoted(std::string_view value);
  void escape_first(std::string_view& value);

  template <class Real>
  void real(Real value);

  Output& out_;
  JsonStyle style_;
  std::vector<char> closers_;
  bool is_first_ = true;  // nothing stands yet in the innermost object or array
  bool follows_key_ = false;
  bool is_url_path_ = false;  // by the latest key
};

}  // namespace pvanalyze

#include "pvanalyze/report/json_writer.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "pvanalyze/base/unicode.h"
#include "pvanalyze/report/json.h"

namespace pvanalyze {
namespace {

constexpr std::array<bool, 256> needs_no_escape = [] {
  std::array<bool, 256> plain{};
  for (size_t c = ' '; c <= '~'; ++c) plain[c] = c != '"' && c != '\\' && c != '<';
  return plain;
}();

}  // namespace

void JsonWriter::end() {
  const char closer = closers_.back();
  closers_.pop_back();
  if (!is_first_) new_line();
  out_.write(closer);
  end_value();
}

JsonWriter& JsonWriter::key(std::string_view name) {
  begin_value();
  is_url_path_ = name == url_path_key;
  quoted(name);
  out_.write(':');
  if (style_ == JsonStyle::indented) out_.write(' ');
  follows_key_ = true;
  return *this;
}

void JsonWriter::text(std::string_view value) {
  begin_value();
  quoted(value);
  end_value();
}

template <class Real>
void JsonWriter::real(Real value) {
  if (std::isnan(value)) return text("NaN");
  if (std::isinf(value)) return text(value > 0 ? "Infinity" : "-Infinity");
  fmt::memory_buffer digits;
  fmt::format_to(fmt::appender(digits), FMT_COMPILE("{}"), value);
  literal({digits.data(), digits.size()});
}

void JsonWriter::number(double value) {
  real(value);
}

void JsonWriter::number(float value) {
  real(value);
}

// The program makes these documents, so their depth does not depend on a trace.
void JsonWriter::document(const Json& value) {
  switch (value.type()) {
    case Json::value_t::object:
      begin_object();
      members(value);
      return end();
    case Json::value_t::array:
      begin_array();
      for (const Json& element : value) document(element);
      return end();
    case Json::value_t::string: return text(value.get_ref<const std::string&>());
    case Json::value_t::boolean: return boolean(value.get<bool>());
    case Json::value_t::number_integer: return number(value.get<int64_t>());
    case Json::value_t::number_unsigned: return number(value.get<uint64_t>());
    case Json::value_t::number_float: return number(value.get<double>());
    default: return null();
  }
}

void JsonWriter::members(const Json& object) {
  for (auto member = object.begin(); member != object.end(); ++member) key(member.key()).document(*member);
}

void JsonWriter::open(char opener, char closer) {
  begin_value();
  out_.write(opener);
  closers_.push_back(closer);
  is_first_ = true;
}

void JsonWriter::literal(std::string_view characters) {
  begin_value();
  out_.write(characters);
  end_value();
}

void JsonWriter::begin_value() {
  if (std::exchange(follows_key_, false) || closers_.empty()) return;
  if (!is_first_) out_.write(',');
  new_line();
}

void JsonWriter::end_value() {
  is_first_ = false;
  if (closers_.empty()) out_.write('\n');
}

void JsonWriter::new_line() {
  // Without a bound, the spaces of a deep tree would grow with the square of its depth.
  constexpr size_t deepest_indent = 64;
  if (style_ == JsonStyle::indented) out_.print("\n{:{}}", "", 2 * std::min(closers_.size(), deepest_indent));
}

void JsonWriter::quoted(std::string_view value) {
  std::string masked;
  if (out_.secrets() == Secrets::masked) value = masked = out_.masked(value, is_url_path_);
  out_.write('"');
  while (true) {
    size_t plain = 0;
    while (plain < value.size() && needs_no_escape[static_cast<uint8_t>(value[plain])]) ++plain;
    out_.write(value.substr(0, plain));
    if (plain == value.size()) break;
    value.remove_prefix(plain);
    escape_first(value);
  }
  out_.write('"');
}

void JsonWriter::escape_first(std::string_view& value) {
  const char32_t code = take_code_point(value);
  switch (code) {
    case '"': return out_.write("\\\"");
    case '\\': return out_.write("\\\\");
    case '\n': return out_.write("\\n");
    case '\r': return out_.write("\\r");
    case '\t': return out_.write("\\t");
    case '<': return out_.write(style_ == JsonStyle::in_html ? "\\u003c" : "<");
    default: break;
  }
  // Some readers of lines split at the last two.
  if (code < 0xA0 || code == 0x2028 || code == 0x2029)
    return out_.print("\\u{:04x}", static_cast<uint32_t>(code));
  std::string letter;
  append_code_point(letter, code);
  out_.write(letter);
}

}  // namespace pvanalyze

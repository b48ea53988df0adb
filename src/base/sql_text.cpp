#include "pvanalyze/base/sql_text.h"

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

constexpr size_t longest_statement = 8000;
constexpr std::string_view sql_spaces = " \t\r\n\f\v";

bool is_sql_digit(char c) {
  return c >= '0' && c <= '9';
}

// Also of a parameter, such as @p0, $1 or :1.
bool is_of_sql_word(char c) {
  return is_sql_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || (c & 0x80) != 0 || c == '_' ||
         c == '@' || c == '$';
}

// Where the first `closer` from `from` on ends. What is never closed lasts to the end of the text.
size_t end_of(std::string_view text, std::string_view closer, size_t from) {
  const size_t at = text.find(closer, from);
  return at == std::string_view::npos ? text.size() : at + closer.size();
}

size_t string_length(std::string_view text) {
  const std::string_view quote = text.substr(0, 1);
  size_t end = end_of(text, quote, 1);
  while (text.substr(end).starts_with(quote)) end = end_of(text, quote, end + 1);
  // In some dialects a backslash escapes the quote, and in others not. No later string may be taken for code.
  const bool is_ambiguous =
      text.substr(0, end).find(std::string{'\\', quote.front()}) != std::string_view::npos;
  return is_ambiguous ? std::max(end, text.rfind(quote) + 1) : end;
}

struct SqlToken {
  enum class Kind : uint8_t { code, space, comment, literal };

  Kind kind;
  size_t length;
};

// Of PostgreSQL's $tag$...$tag$, or 0.
size_t dollar_string_length(std::string_view text) {
  if (!text.starts_with('$') || (text.size() > 1 && is_sql_digit(text[1]))) return 0;
  size_t tag_end = 1;
  while (tag_end < text.size() && text[tag_end] != '$' && is_of_sql_word(text[tag_end])) ++tag_end;
  return text.substr(tag_end).starts_with('$') ? end_of(text, text.substr(0, tag_end + 1), tag_end + 1) : 0;
}

// Of Oracle's q'[...]', or 0.
size_t bracketed_string_length(std::string_view text) {
  if (text.size() < 3 || (text[0] | 0x20) != 'q' || text[1] != '\'') return 0;
  constexpr std::string_view openers = "[({<";
  const size_t bracket = openers.find(text[2]);
  return end_of(text, std::string{bracket == std::string_view::npos ? text[2] : "])}>"[bracket], '\''}, 3);
}

SqlToken first_sql_token(std::string_view text, bool has_double_quoted_strings) {
  using Kind = SqlToken::Kind;
  const char first = text.front();
  if (const size_t spaces = text.find_first_not_of(sql_spaces); spaces != 0)
    return {Kind::space, std::min(spaces, text.size())};
  if (text.starts_with("--")) return {Kind::comment, end_of(text, "\n", 2)};
  if (text.starts_with("/*")) return {Kind::comment, end_of(text, "*/", 2)};
  if (first == '\'' || (first == '"' && has_double_quoted_strings))
    return {Kind::literal, string_length(text)};
  if (first == '"' || first == '`') return {Kind::code, end_of(text, text.substr(0, 1), 1)};
  if (const size_t length = std::max(dollar_string_length(text), bracketed_string_length(text)); length > 0)
    return {Kind::literal, length};
  // SQL Server quotes a name in brackets. Elsewhere they hold an array's values.
  const bool is_bracketed_name =
      first == '[' && text.size() > 1 && is_of_sql_word(text[1]) && !is_sql_digit(text[1]);
  if (is_bracketed_name && text.substr(0, end_of(text, "]", 1)).find(',') == std::string_view::npos)
    return {Kind::code, end_of(text, "]", 1)};
  if (!is_of_sql_word(first)) return {Kind::code, 1};

  const bool is_number = is_sql_digit(first);
  size_t length = 1;
  while (length < text.size() && (is_of_sql_word(text[length]) || (is_number && text[length] == '.')))
    ++length;
  // A letter may stand before a string, as in N'text'.
  if (length == 1 && text.substr(1).starts_with('\''))
    return {Kind::literal, 1 + string_length(text.substr(1))};
  return {is_number ? Kind::literal : Kind::code, length};
}

void add_placeholder(std::string& name) {
  if (name.ends_with("?, ") || name.ends_with("?,")) {
    name.erase(name.rfind('?') + 1);
  } else {
    name += '?';
  }
}

}  // namespace

std::string statement_name(std::string_view sql, bool keeps_literals) {
  using Kind = SqlToken::Kind;
  // MySQL quotes names with backticks, and strings in both other ways.
  const bool has_double_quoted_strings = sql.find('`') != std::string_view::npos;
  std::string name;
  while (!sql.empty() && name.size() < longest_statement) {
    const auto [kind, length] = first_sql_token(sql, has_double_quoted_strings);
    if (kind == Kind::code || (keeps_literals && kind != Kind::space)) {
      name += sql.substr(0, length);
    } else if (kind == Kind::literal) {
      add_placeholder(name);
    } else if (!name.ends_with(' ')) {
      name += ' ';
    }
    sql.remove_prefix(length);
  }
  return std::string(trim(first_units(name, longest_statement)));
}

std::string brief_statement(std::string_view name, size_t room) {
  constexpr std::string_view cut = "...";
  std::string brief(name);
  const size_t from = std::min(name.find(" FROM "), name.find(" from "));
  if (utf16_length(name) > room && equals_ignoring_case(name.substr(0, 7), "select ") &&
      from != std::string_view::npos)
    brief.replace(7, from - std::min<size_t>(from, 7), cut);
  if (utf16_length(brief) <= room) return brief;
  return std::string(first_units(brief, room - std::min(room, cut.size()))) += cut;
}

}  // namespace pvanalyze

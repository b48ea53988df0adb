#include "pvanalyze/report/text_writer.h"

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

constexpr std::string_view ellipsis = "...";

bool disturbs_layout(char32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  return is_control || (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(text);
  std::string result;
  while (!text.empty()) {
    const char32_t code = take_code_point(text);
    if (!disturbs_layout(code)) {
      append_code_point(result, code);
    } else if (code == '\n') {
      result += "\\n";
    } else if (code == '\r') {
      result += "\\r";
    } else if (code == '\t') {
      result += "\\t";
    } else {
      result += fmt::format("\\u{:04x}", static_cast<uint32_t>(code));
    }
  }
  return result;
}

void TextWriter::heading(std::string_view title) {
  strong(fmt::format("=== {} ===", title));
  blank();
}

void TextWriter::field(std::string_view label, std::string_view value) {
  line("  {:<21}{}", fmt::format("{}:", label), value);
}

void TextWriter::paragraph(std::string_view text, std::string_view lead) {
  constexpr size_t longest_readable_line = 100;
  const size_t width = std::min(style_.width, longest_readable_line);
  std::string current(lead);
  bool has_word = false;
  const std::string masked = out_.masked(text);
  for (const std::string_view word : split(masked, ' ')) {
    if (has_word && utf16_length(current) + 1 + utf16_length(word) > width) {
      write_line(current, false);
      current.assign(lead.size(), ' ');
    } else if (has_word) {
      current += ' ';
    }
    current += word;
    has_word = true;
  }
  write_line(current, false);
}

std::string TextWriter::cut(std::string_view text, size_t width) const {
  std::string whole = shown(text);
  if (style_.wide || utf16_length(whole) <= width) return whole;
  return fmt::format("{}{}", first_units(whole, width - ellipsis.size()), ellipsis);
}

std::string TextWriter::cut_start(std::string_view text, size_t width) const {
  std::string whole = shown(text);
  if (style_.wide || utf16_length(whole) <= width) return whole;
  return fmt::format("{}{}", ellipsis, last_units(whole, width - ellipsis.size()));
}

size_t TextWriter::room_after(size_t used) const {
  constexpr size_t least_room = 24;
  return style_.wide ? SIZE_MAX : std::max(style_.width, used + least_room) - used;
}

void TextWriter::write_line(std::string_view text, bool bold) {
  if (bold) out_.write("\x1b[1m");
  out_.write(shown(text));
  if (bold) out_.write("\x1b[0m");
  out_.write('\n');
}

}  // namespace pvanalyze

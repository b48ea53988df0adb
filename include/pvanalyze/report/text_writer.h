// Lines of text for a terminal. All that goes through here is escaped, so no text from a trace can move the
// cursor, change a colour or break a row in two. Its secrets are masked.
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

#include "pvanalyze/base/output.h"

namespace pvanalyze {

// Writes control characters, and those that reorder or break lines, as \n or \u001b. Doing it twice changes
// nothing more.
std::string printable(std::string_view text);

struct TextStyle {
  size_t width = 120;  // of the terminal; only the columns that hold names adapt to it
  bool wide = false;   // cut nothing
  bool colour = false;
};

class TextWriter {
 public:
  TextWriter(Output& out, TextStyle style) : out_(out), style_(style) {}

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    write_line(fmt::format(format, std::forward<Args>(args)...), false);
  }

  void strong(std::string_view text) { write_line(text, style_.colour); }
  void blank() { out_.write('\n'); }

  // "=== title ===" and a blank line.
  void heading(std::string_view title);

  // "  Label:               value". A label that begins with spaces stands further in.
  void field(std::string_view label, std::string_view value);

  // Breaks the text at spaces. Its first line follows `lead`, and the others stand under that line's text.
  void paragraph(std::string_view text, std::string_view lead = {});

  // The text as a line will show it, for a caller that must know its width.
  std::string shown(std::string_view text) const { return printable(out_.masked(text)); }

  // The text in at most `width` characters. If it is longer, "..." takes the place of its end, or its start.
  std::string cut(std::string_view text, size_t width) const;
  std::string cut_start(std::string_view text, size_t width) const;

  bool is_wide() const { return style_.wide; }

  // What a line has left for a name after `used` characters.
  size_t room_after(size_t used) const;

 private:
  void write_line(std::string_view text, bool bold);

  Output& out_;
  TextStyle style_;
};

}  // namespace pvanalyze

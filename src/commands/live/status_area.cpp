#include "status_area.h"

#include <fmt/format.h>

#include <utility>

#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {

// The cursor is left at the area's start, so that the output of a program that shares the terminal is never
// erased. Lines do not wrap while they are drawn, which keeps their number known.
void StatusArea::show(const std::vector<std::string>& lines) {
  std::string text = "\x1b[J\x1b[?7l";
  for (const std::string& line : lines) text += printable(line) + '\n';
  if (!lines.empty()) text += fmt::format("\x1b[{}A", lines.size());
  console_.err(text + "\x1b[?7h");
  is_visible_ = true;
  next_drawing_ = record::now() + Milliseconds(250);
}

void StatusArea::erase() {
  if (std::exchange(is_visible_, false)) console_.err(erasing_text);
  next_drawing_ = {};
}

}  // namespace pvanalyze

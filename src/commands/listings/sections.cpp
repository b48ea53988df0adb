#include "sections.h"

#include <map>
#include <utility>

namespace pvanalyze {

void print_section(TextWriter& text, const Section& section) {
  text.strong(fmt::format("=== {} ===", section.title));
  for (const std::string& line : section.lines) text.line("{}", line);
  text.blank();
}

void StatementHeadings::add_to(TextLines& lines, const Statement* statement) {
  const Statement* const previous = std::exchange(current_, statement);
  if (statement == nullptr) {
    if (previous != nullptr) lines.emplace_back("  // no line");
  } else if (previous == nullptr || previous->line != statement->line) {
    lines.push_back(fmt::format("  // {}{}{}", statement->line.text(), statement->text.empty() ? "" : "  ",
                                statement->text));
  }
}

Sections changed_sections(const Sections& before, const Sections& after, const Essence& essence) {
  std::multimap<std::string_view, const TextLines*> unpaired;
  for (const Section& section : before) unpaired.emplace(section.title, &section.lines);
  Sections changes;
  for (const Section& section : after) {
    const auto [old, end] = unpaired.equal_range(section.title);
    if (old == end) {
      changes.push_back({section.title + ": new", marked_differences({}, section.lines, essence)});
      continue;
    }
    if (!have_same_essence(*old->second, section.lines, essence))
      changes.push_back(
          {section.title + ": changed", marked_differences(*old->second, section.lines, essence)});
    unpaired.erase(old);
  }
  for (const auto& [title, lines] : unpaired) changes.push_back({fmt::format("{}: gone", title)});
  return changes;
}

}  // namespace pvanalyze

#include "tree_text.h"

#include <algorithm>
#include <string>
#include <vector>

#include "pvanalyze/base/unicode.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/report/name_column.h"
#include "pvanalyze/report/table.h"

namespace pvanalyze {
namespace {

std::string mark_text(HotMark mark) {
  if (mark == HotMark::none) return "";
  return mark == HotMark::end ? "🎯 " : "🔥 ";
}

// The levels that can be indented while each name keeps room for its type and method.
size_t indented_levels(const TreeLines& lines, size_t room) {
  constexpr size_t fewest_levels = 2;  // room for a level's number
  size_t levels = std::max(room / 4, fewest_levels);
  for (const TreeLine& line : lines) {
    const size_t needed =
        utf16_length(mark_text(line.mark) + line.name->display(NameForm::without_parameters));
    const bool can_fit = needed + 2 * fewest_levels <= room;
    if (can_fit && 2 * line.depth + needed > room) levels = std::min(levels, (room - needed) / 2);
  }
  return levels;
}

// Deeper than that, a line has its level's number in place of more spaces.
std::string indent_text(size_t depth, size_t levels) {
  if (depth <= levels) return fmt::format("{:{}}", "", 2 * depth);
  return fmt::format("{:>{}}", fmt::format("{}| ", depth + 1), 2 * levels);
}

// "...Parser.Read" becomes "Read": what is left of a part that was cut goes too, since in a tree the lines
// above tell where a method belongs.
std::string without_cut_part(const std::string& name) {
  const size_t dot = name.starts_with("...") ? name.find('.', 3) : std::string::npos;
  const bool is_within_name = dot < name.find_first_of("(<> ");
  return is_within_name ? name.substr(dot + 1) : name;
}

void print_lines(TextWriter& text, const Stacks& stacks, const TreeLines& lines) {
  const Unit unit = stacks.profile.unit();
  Table table(
      text,
      {{"Inc %", 7}, {"Exc %", 7}, {fmt::format("Inc ({})", name_of(unit)), 11}, {"Name", 0, Align::left}});
  const size_t levels =
      text.is_wide() ? SIZE_MAX : indented_levels(lines, text.room_after(table.column_start(3)));
  const auto lead_of = [levels](const TreeLine& line) {
    return indent_text(line.depth, levels) + mark_text(line.mark);
  };
  std::vector<NameCell> cells;
  for (const TreeLine& line : lines)
    cells.push_back({line.name, text.room_after(table.column_start(3) + utf16_length(lead_of(line)))});
  const std::vector<std::string> names = fit_names(text, cells);
  for (size_t i = 0; i < lines.size(); ++i) {
    const TreeLine& line = lines[i];
    table.row({fixed(stacks.percent(line.inclusive), 1, "%"), fixed(stacks.percent(line.exclusive), 1, "%"),
               stacks.is_time() ? fixed(line.inclusive.amount, 1) : amount_text(line.inclusive.amount, unit),
               lead_of(line) + without_cut_part(names[i])});
  }
}

void print_neighbour_list(TextWriter& text, const Stacks& stacks, std::string_view title, TreeLines lines) {
  constexpr size_t most_shown = 20;
  const size_t count = lines.size();
  if (!text.is_wide()) lines.resize(std::min(count, most_shown));
  text.blank();
  text.line("{}:{}", title, count == 0 ? " none" : "");
  if (count > 0) print_lines(text, stacks, lines);
  if (lines.size() < count) text.line("... {} more; --wide shows them", count - lines.size());
}

}  // namespace

void print_tree(TextWriter text, const Stacks& stacks, std::string_view title, const TreeLines& lines) {
  const Weight& total = stacks.profile.total();
  text.heading(title);
  text.line("Total: {} ({})", amount_text(total.amount, stacks.profile.unit()),
            counted(total.samples, "sample"));
  text.blank();
  print_lines(text, stacks, lines);
  print_cpu_footer(text, stacks);
}

void print_neighbours(TextWriter text, const Stacks& stacks, const NeighbourLines& lines) {
  text.heading("Caller / Callee");
  print_lines(text, stacks, lines.focus);
  print_neighbour_list(text, stacks, "Callers", lines.callers);
  print_neighbour_list(text, stacks, "Callees", lines.callees);
  print_cpu_footer(text, stacks);
}

}  // namespace pvanalyze

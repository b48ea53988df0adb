#include "pvanalyze/report/name_column.h"

#include <algorithm>
#include <set>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

bool fits_cell(const NameCell& cell, const std::string& text) {
  return utf16_length(printable(text)) <= cell.room;
}

// A name that fits in no form must not shorten the others.
NameForm common_form(const std::vector<NameCell>& cells) {
  const bool has_types = std::any_of(cells.begin(), cells.end(), [](const NameCell& cell) {
    return cell.name->kind() == FrameName::Kind::type;
  });
  NameForm common = has_types ? NameForm::qualified : NameForm::usual;
  for (const NameCell& cell : cells) {
    for (size_t form = index_of(common); form < index_of(NameForm::bare); ++form) {
      if (!fits_cell(cell, cell.name->display(static_cast<NameForm>(form)))) continue;
      common = static_cast<NameForm>(form);
      break;
    }
  }
  // Its arguments are what tells one List<> from another, so a type loses them only if it must itself.
  return has_types ? std::min(common, NameForm::without_parameters) : common;
}

// `rows` have been shortened to the same text. Gives them the shortest longer form that fits and that tells
// them apart, if there is one.
void tell_apart(const std::vector<NameCell>& cells, const std::vector<size_t>& rows,
                std::vector<std::string>& texts) {
  const auto distinct = [&](const auto& spell) {
    std::set<std::string> spellings;
    for (const size_t row : rows) spellings.insert(spell(*cells[row].name));
    return spellings.size();
  };
  const size_t wanted = distinct([](const FrameName& name) { return name.full(); });
  const auto respell = [&](const auto& spell) {
    const auto fits = [&](size_t row) { return fits_cell(cells[row], spell(*cells[row].name)); };
    if (distinct(spell) < wanted || !std::all_of(rows.begin(), rows.end(), fits)) return false;
    for (const size_t row : rows) texts[row] = spell(*cells[row].name);
    return true;
  };
  if (wanted == 1) return;
  for (const NameForm form : {NameForm::without_type_arguments, NameForm::without_parameters, NameForm::usual,
                              NameForm::qualified}) {
    if (respell([form](const FrameName& name) { return name.display(form); })) return;
  }
  respell([](const FrameName& name) { return std::string(name.module()) + "!" + name.display(); });
}

std::vector<std::string> fit_without_lines(const TextWriter& text, const std::vector<NameCell>& cells) {
  std::vector<std::string> texts;
  if (text.is_wide()) {
    for (const NameCell& cell : cells) texts.push_back(cell.name->full());
    return texts;
  }
  const NameForm form = common_form(cells);
  OrderedMap<std::string, std::vector<size_t>> rows_by_text;
  for (const NameCell& cell : cells) {
    texts.push_back(cell.name->shortened(cell.room, form));
    rows_by_text[texts.back()].push_back(texts.size() - 1);
  }
  for (const auto& [shared_text, rows] : rows_by_text) {
    if (rows.size() > 1) tell_apart(cells, rows, texts);
  }
  return texts;
}

}  // namespace

std::vector<std::string> fit_names(const TextWriter& text, const std::vector<NameCell>& cells) {
  std::vector<NameCell> narrowed = cells;
  for (NameCell& cell : narrowed)
    cell.room -= std::min(cell.room, utf16_length(printable(cell.name->line_suffix())));
  std::vector<std::string> texts = fit_without_lines(text, narrowed);
  for (size_t row = 0; row < cells.size(); ++row) texts[row] += cells[row].name->line_suffix();
  return texts;
}

Json line_keys(const FrameName& name) {
  const std::optional<SourceLine>& line = name.line();
  Json keys{{"file", line ? Json(line->file) : Json()}, {"line", line ? Json(line->number) : Json()}};
  if (line && line->other_number) keys["otherLine"] = *line->other_number;
  return keys;
}

std::vector<std::optional<std::string>> fit_names(const TextWriter& text,
                                                  const std::vector<std::optional<FrameName>>& names,
                                                  size_t room) {
  std::vector<NameCell> cells;
  for (const std::optional<FrameName>& name : names) {
    if (name) cells.push_back({&*name, room});
  }
  const std::vector<std::string> texts = fit_names(text, cells);
  std::vector<std::optional<std::string>> by_row(names.size());
  for (size_t row = 0, next = 0; row < names.size(); ++row) {
    if (names[row]) by_row[row] = texts[next++];
  }
  return by_row;
}

std::string type_text(const TextWriter& text, std::string_view type) {
  if (text.is_wide() || type.find_first_of("`+[") == std::string_view::npos) return std::string(type);
  return FrameName::of_type(type).display(NameForm::qualified);
}

}  // namespace pvanalyze

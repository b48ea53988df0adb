#include "pvanalyze/listings/line_diff.h"

#include <dtl/dtl.hpp>

#include <algorithm>

namespace pvanalyze {
namespace {

TextLines essences_of(const TextLines& lines, const Essence& essence) {
  TextLines essences(lines.size());
  std::transform(lines.begin(), lines.end(), essences.begin(), essence);
  return essences;
}

}  // namespace

bool have_same_essence(const TextLines& before, const TextLines& after, const Essence& essence) {
  return essences_of(before, essence) == essences_of(after, essence);
}

TextLines marked_differences(const TextLines& before, const TextLines& after, const Essence& essence) {
  dtl::Diff<std::string> diff(essences_of(before, essence), essences_of(after, essence),
                              /*deleteFirst=*/true);
  diff.compose();
  TextLines marked;
  auto old_line = before.begin();
  auto new_line = after.begin();
  for (const auto& [line, edit] : diff.getSes().getSequence()) {
    if (edit.type == dtl::SES_DELETE) {
      marked.push_back("- " + *old_line);
    } else {
      marked.push_back((edit.type == dtl::SES_ADD ? "+ " : "  ") + *new_line++);
    }
    if (edit.type != dtl::SES_ADD) ++old_line;
  }
  return marked;
}

}  // namespace pvanalyze

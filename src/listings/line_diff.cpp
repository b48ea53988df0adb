#include "pvanalyze/listings/line_diff.h"

#include <dtl/dtl.hpp>

#include <algorithm>

namespace pvanalyze {
namespace {

Lines essences_of(const Lines& lines, const Essence& essence) {
  Lines essences(lines.size());
  std::transform(lines.begin(), lines.end(), essences.begin(), essence);
  return essences;
}

}  // namespace

bool have_same_essence(const Lines& before, const Lines& after, const Essence& essence) {
  return essences_of(before, essence) == essences_of(after, essence);
}

Lines marked_differences(const Lines& before, const Lines& after, const Essence& essence) {
  dtl::Diff<std::string> diff(essences_of(before, essence), essences_of(after, essence),
                              /*deleteFirst=*/true);
  diff.compose();
  Lines marked;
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

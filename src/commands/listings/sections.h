// A listing as text: a title, and the lines under it.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/listings/line_diff.h"
#include "pvanalyze/listings/source_files.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {

struct Section {
  std::string title;
  TextLines lines;
};

using Sections = std::vector<Section>;

void print_section(TextWriter& text, const Section& section);

// Heads the instructions of each source line: "// Cart.cs:191  total += price;".
class StatementHeadings {
 public:
  // Call it before each instruction. `statement` is null if it has none, and must last until the next call.
  void add_to(TextLines& lines, const Statement* statement);

 private:
  const Statement* current_ = nullptr;
};

// Those that were added, removed or changed, with their lines marked. They are paired by title.
Sections changed_sections(const Sections& before, const Sections& after, const Essence& essence);

}  // namespace pvanalyze

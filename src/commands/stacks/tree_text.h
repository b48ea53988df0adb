// The views of `calltree` as text.
#pragma once

#include <string_view>

#include "pvanalyze/commands/stacks/stack_query.h"
#include "pvanalyze/profile/tree_lines.h"

namespace pvanalyze {

void print_tree(TextWriter text, const Stacks& stacks, std::string_view title, const TreeLines& lines);
void print_neighbours(TextWriter text, const Stacks& stacks, const NeighbourLines& lines);

}  // namespace pvanalyze

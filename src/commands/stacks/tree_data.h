// The views of `calltree` as JSON and as CSV. Trees can be deep and large, so both are written node by node.
// A table has no nesting, so in CSV a last column says where each row stands.
#pragma once

#include <string_view>

#include "pvanalyze/commands/stacks/stack_query.h"
#include "pvanalyze/profile/tree_lines.h"

namespace pvanalyze {

void write_tree_json(Session& session, const Stacks& stacks, const TreeLines& lines);

// If no frame was found, the focus is an empty node with the name `wanted`.
void write_neighbours_json(Session& session, const Stacks& stacks, const NeighbourLines& lines,
                           std::string_view wanted);

// Parents come before their children, and the outermost frames have a `depth` of 0.
void write_tree_csv(Output& out, const Stacks& stacks, const TreeLines& lines);

// The `relation` is "focus", "caller" or "callee".
void write_neighbours_csv(Output& out, const Stacks& stacks, const NeighbourLines& lines);

}  // namespace pvanalyze

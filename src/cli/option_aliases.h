// The other names of options. They stand in one table, so that what a user learns on one command works on
// the next.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/commands/framework/options.h"

namespace pvanalyze::cli {

// Gives each of one command's options its other names, except those that another of them has already.
void add_aliases(std::vector<Option>& options);

// Its name, and then its other names.
std::vector<std::string> names_of(const Option& option);

// The names of all these options, and "--help".
std::vector<std::string> names_of(const std::vector<Option>& options);

}  // namespace pvanalyze::cli

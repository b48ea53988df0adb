// docs/options.md, which is made from the definitions of all commands.
#pragma once

#include "invocation.h"
#include "pvanalyze/base/output.h"

namespace pvanalyze::cli {

void write_option_reference(Output& out, const Invocations& invocations);

}  // namespace pvanalyze::cli

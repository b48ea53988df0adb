// `asm` of a trace: the machine code that was sampled, with the share of each instruction.
#pragma once

#include "listing_options.h"
#include "pvanalyze/commands/framework/session.h"

namespace pvanalyze {

// Without a pattern it lists the hottest method. If it has nothing to list, a hint says why.
void print_sampled_listings(Session& session, Trace& trace, const ListingOptions& options);

}  // namespace pvanalyze

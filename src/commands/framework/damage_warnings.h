// What a pass found wrong with a trace, in words.
#pragma once

#include <vector>

#include "pvanalyze/trace/event_source.h"
#include "pvanalyze/trace/remarks.h"

namespace pvanalyze {

std::vector<Warning> damage_warnings(const Damage& damage, const SourceTraits& traits);

}  // namespace pvanalyze

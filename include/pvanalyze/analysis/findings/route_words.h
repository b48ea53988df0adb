// The JIT can inline a route's whole handler into a generated method, such as lambda_method4, which tells a
// reader nothing. The samples of the requests tell whose it is.
#pragma once

#include <string>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/survey/survey.h"

namespace pvanalyze {

// The frame's words, and then its route if that is all that there is of the user's own code.
std::string words_with_route(const HeavyFrame& heavy, const Survey& survey);

}  // namespace pvanalyze

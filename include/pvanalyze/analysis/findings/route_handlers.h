// The JIT can inline a route's whole handler, or a controller's action, into the method that ASP.NET Core
// generates to call it. That has a name such as lambda_method4, and no lines. The samples of the requests
// tell whose it is.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/stacks/profile_builder.h"
#include "pvanalyze/analysis/survey/survey.h"

namespace pvanalyze {

// Whether it is a method that was compiled from an expression, as those are.
bool is_compiled_expression(const FrameName& name);

// "[handler of GET /cart/{id}]", if more than half of the weight lies under one such method.
std::optional<FrameName> route_handler_of(const Survey& survey, const std::vector<OriginWeight>& weights);

}  // namespace pvanalyze

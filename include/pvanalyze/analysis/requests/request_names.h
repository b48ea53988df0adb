// What a request is called: by its route, if the trace tells that, and else by a guess from its path.
#pragma once

#include <string_view>

#include "pvanalyze/analysis/requests/activity.h"

namespace pvanalyze {

// A request's attributes.
inline constexpr std::string_view method_attribute = "method";
inline constexpr std::string_view route_attribute = "route";

// For a request that has its status. The values are like "[id, 7],[tab, notes]".
void add_route_values(Activity& request, std::string_view route_values);

void name_request(Activity& request);

}  // namespace pvanalyze

// The providers that record requests.
#pragma once

#include <string_view>

#include "pvanalyze/analysis/survey/topic.h"

namespace pvanalyze {

namespace topics {
extern const Topic requests;
}

// Only the counts and times of incoming requests. They cost little, and change nothing in the process.
inline constexpr std::string_view request_time_providers = "Microsoft-AspNetCore-Server-Kestrel:0x0:4";

// What the profile adds to the topic's providers, as it is too long for a hint: the statements and
// connections of EF Core and SqlClient.
std::string_view database_providers();

}  // namespace pvanalyze

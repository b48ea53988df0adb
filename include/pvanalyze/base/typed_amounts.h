// Reads the times and sizes that mean too little without their unit.
#pragma once

#include <optional>
#include <string_view>

namespace pvanalyze {

bool is_bare_number(std::string_view text);

// Throws a UsageError that names the option, also for a bare number other than 0.
double parse_time_with_unit_ms(std::string_view option, std::string_view text);

// Nothing unless it is written as "500MB" or "1.5 GiB" are.
std::optional<double> size_in_bytes(std::string_view text);

}  // namespace pvanalyze

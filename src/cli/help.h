// `--help`, and the texts that the man page and the option reference share with it.
#pragma once

#include <string>
#include <string_view>

#include "invocation.h"

namespace pvanalyze::cli {

inline constexpr std::string_view program_summary = "record and analyze .NET traces on the command line";

inline constexpr std::string_view about_input =
    "A trace may be a .nettrace, .netperf, .gcdump, .gcinfo or Windows .etl file, the same in gzip or zip, "
    "or - for standard "
    "input. Standard output holds the result and nothing else; warnings and hints go to standard error.";

inline constexpr std::string_view about_values =
    "A TIME is in milliseconds, or has a unit: 50us, 200ms, 1.5s, 5m, 1h, or as hours:minutes:seconds. "
    "Choices and filters ignore case, and a TEXT matches any part.";

inline constexpr std::string_view about_exit_codes =
    "0 for an answer, even an empty or partial one; 1 for bad usage; 2 if the input could not be read or the "
    "output written; 3 if a gate failed (--strict, or --fail-if).";

// "--top N"
std::string option_syntax(const Option& option);

// Its help, with its choices, its default and its other names.
std::string option_description(const Option& option);

void print_program_help(TextWriter& text);
void print_command_help(TextWriter& text, const Invocation& invocation);

}  // namespace pvanalyze::cli

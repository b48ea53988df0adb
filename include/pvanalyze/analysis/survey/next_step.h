// A command that looks closer at something. Whoever prints it adds the trace, and its own window and process.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pvanalyze {

struct NextStep {
  enum class Reads : uint8_t { same_window, whole_trace, no_trace };

  std::string_view command;
  std::string options;  // text from the trace must have gone through shell_quoted
  Reads reads = Reads::same_window;
};

}  // namespace pvanalyze

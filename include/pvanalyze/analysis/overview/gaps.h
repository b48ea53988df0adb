// Why a trace may lack events, and which metrics are in doubt for it. A gate must not pass on what is
// missing.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/trace/remarks.h"

namespace pvanalyze {

struct Gap {
  std::string cause;                                      // reads on from "the trace is incomplete: "
  std::optional<std::vector<std::string_view>> prefixes;  // of the metrics in doubt; nothing stands for all
  bool spares_duration = false;

  bool bears_on(std::string_view metric) const;
};

// `program_failure` tells how a program that `collect` started went wrong, if it did.
std::vector<Gap> gaps_of(std::span<const Warning> warnings,
                         const std::optional<std::string>& program_failure);

}  // namespace pvanalyze

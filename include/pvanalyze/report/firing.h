// A trigger, as `info` and `summary` tell of it.
#pragma once

#include <fmt/format.h>

#include "pvanalyze/analysis/triggers/firing.h"
#include "pvanalyze/report/json.h"

namespace pvanalyze {

inline Json firing_json(const std::optional<Firing>& firing) {
  if (!firing) return {};
  return {{"condition", firing->condition},
          {"timeMs", rounded(firing->time_ms, 3)},
          {"value", rounded(firing->value, 3)},
          {"description", firing->description}};
}

inline std::string firing_text(const Firing& firing) {
  return fmt::format("{} at {:.1f} ms: {}", firing.condition, firing.time_ms, firing.description);
}

}  // namespace pvanalyze

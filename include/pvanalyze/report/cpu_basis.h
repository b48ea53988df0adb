// How every result with CPU time says what that rests on.
#pragma once

#include <optional>

#include "pvanalyze/analysis/cpu/sample_group.h"
#include "pvanalyze/report/json.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {

// The value of `cpuBasis`.
inline Json basis_json(std::optional<CpuBasis> basis) {
  return basis ? Json(name_of(*basis)) : Json();
}

// The value of `sampler`.
inline Json sampler_json(std::optional<CpuBasis> basis) {
  return basis ? Json(sampler_of(*basis)) : Json();
}

// A line of its own, if there is CPU time.
inline void print_basis(TextWriter& text, std::optional<CpuBasis> basis) {
  if (basis) text.line("{}", sentence_on(*basis));
}

}  // namespace pvanalyze

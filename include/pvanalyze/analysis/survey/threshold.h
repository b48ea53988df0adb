// The least that is worth a verdict or a finding.
#pragma once

namespace pvanalyze {

// It takes both figures: a size, so that a tiny trace raises nothing, and a share or a rate.
struct Threshold {
  double size;
  double share;

  bool is_reached(double found_size, double found_share) const {
    return found_size >= size && found_share >= share;
  }
};

}  // namespace pvanalyze

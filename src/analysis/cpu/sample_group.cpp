#include "pvanalyze/analysis/cpu/sample_group.h"

namespace pvanalyze {

bool is_among(const SampleGroup& group, ThreadStates states) {
  if (states == ThreadStates::running) return group.is_running() || group.cpu_ms > 0;
  return states == ThreadStates::all || !group.is_running();
}

Weight weight_of(const SampleGroup& group, ThreadStates states) {
  if (!is_among(group, states)) return {};
  if (states != ThreadStates::running) return group.weight;
  return {group.cpu_ms, group.is_running() ? group.weight.samples : 0};
}

}  // namespace pvanalyze

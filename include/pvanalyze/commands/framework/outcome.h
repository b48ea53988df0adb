// How a command's run ended. Every command must return one, and the session then explains an empty result.
#pragma once

#include <cstddef>
#include <vector>

#include "pvanalyze/analysis/survey/topic.h"

namespace pvanalyze {

struct Outcome {
  std::vector<const Topic*> empty_topics;  // those on which the result has nothing
  bool is_filtered = false;                // by the command's own options; the window and process are known
  int exit_code = 0;                       // of a program that the command started, to be passed on
  std::vector<size_t> empty_traces{0};  // of a command with several: the indexes of those that have nothing

  static Outcome answered() { return {}; }

  static Outcome empty_if(bool is_empty, const Topic& topic, bool is_filtered = false) {
    return is_empty ? Outcome{{&topic}, is_filtered} : answered();
  }
};

}  // namespace pvanalyze

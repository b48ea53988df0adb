// Finds the threads that wait for each other.
#pragma once

#include <vector>

#include "pvanalyze/analysis/locks/contention.h"

namespace pvanalyze {

// Each waits for a lock that the next holds, and the last for one of the first.
using Deadlock = std::vector<StuckWait>;

// Each cycle once, beginning with the thread that has waited longest.
std::vector<Deadlock> find_deadlocks(const std::vector<StuckWait>& waits);

}  // namespace pvanalyze

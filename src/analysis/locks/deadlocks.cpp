#include "pvanalyze/analysis/locks/deadlocks.h"

#include <algorithm>

namespace pvanalyze {

std::vector<Deadlock> find_deadlocks(const std::vector<StuckWait>& waits) {
  HashMap<ThreadKey, const StuckWait*> unvisited;
  for (const StuckWait& wait : waits) unvisited[wait.origin.thread] = &wait;
  std::vector<Deadlock> deadlocks;
  for (const StuckWait& first : waits) {
    Deadlock chain;
    ThreadKey thread = first.origin.thread;
    for (auto next = unvisited.find(thread); next != unvisited.end(); next = unvisited.find(thread)) {
      chain.push_back(*next->second);
      unvisited.erase(next);
      thread.thread = chain.back().owner.value_or(no_thread);
    }
    // Those before the thread at which the chain closes only queue behind the cycle.
    chain.erase(chain.begin(), std::find_if(chain.begin(), chain.end(), [&thread](const StuckWait& wait) {
                  return wait.origin.thread == thread;
                }));
    if (chain.size() < 2) continue;
    const auto longest =
        std::max_element(chain.begin(), chain.end(),
                         [](const StuckWait& a, const StuckWait& b) { return a.waited_ms < b.waited_ms; });
    std::rotate(chain.begin(), longest, chain.end());
    deadlocks.push_back(std::move(chain));
  }
  return deadlocks;
}

}  // namespace pvanalyze

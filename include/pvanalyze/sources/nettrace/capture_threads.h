// The threads that wrote a file's records. Each numbers its events from 1, dropped ones included, so a gap
// in the numbers proves a loss. Feed it in file order.
#pragma once

#include <cstdint>

#include "pvanalyze/base/hash.h"

namespace pvanalyze::nettrace {

class CaptureThreads {
 public:
  // The thread's events `first` to `last` are in the file. Returns its rank by first appearance.
  uint32_t saw_events(uint64_t thread, uint32_t first, uint32_t last);

  // A sequence point says that the thread has come this far.
  void saw_number(uint64_t thread, uint32_t number) { saw_events(thread, number + 1, number); }

  // After these the number may stand for a new thread.
  void remove(uint64_t thread) { threads_.erase(thread); }
  void remove_all();

  // Some blocks were not read, so each thread's next gap proves nothing.
  void lose_track() { ++generation_; }

  uint64_t lost_events() const { return lost_events_; }

 private:
  struct Thread {
    uint32_t rank = 0;
    uint32_t last = 0;
    uint64_t generation = 0;
  };

  HashMap<uint64_t, Thread> threads_;
  uint32_t next_rank_ = 0;
  uint64_t generation_ = 0;
  uint64_t lost_events_ = 0;
};

}  // namespace pvanalyze::nettrace

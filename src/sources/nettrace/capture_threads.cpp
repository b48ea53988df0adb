#include "pvanalyze/sources/nettrace/capture_threads.h"

namespace pvanalyze::nettrace {

uint32_t CaptureThreads::saw_events(uint64_t thread, uint32_t first, uint32_t last) {
  const size_t known = threads_.size();
  Thread& state = threads_[thread];
  if (threads_.size() > known) state.rank = next_rank_++;

  if (state.generation == generation_) {
    // Numbers wrap, so a huge gap is a step back: a new thread has taken over the id and begun at 1.
    constexpr uint32_t step_back = 0x80000000;
    uint32_t gap = first - 1 - state.last;
    if (gap >= step_back) gap = first - 1;
    if (gap < step_back) lost_events_ += gap;
  }
  state.last = last;
  state.generation = generation_;
  return state.rank;
}

void CaptureThreads::remove_all() {
  threads_ = decltype(threads_)();
  generation_ = 0;
}

}  // namespace pvanalyze::nettrace

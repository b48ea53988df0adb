// Runs tasks on a thread of its own, one after another, in the order in which they were given.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pvanalyze {

// One thread calls the members, any of which may throw what a task threw. No task runs after that one.
class SerialWorker {
 public:
  // Where it may not start a thread, or cannot, the caller runs the tasks.
  explicit SerialWorker(bool may_start_thread) : may_start_thread_(may_start_thread) {}
  SerialWorker(const SerialWorker&) = delete;
  SerialWorker& operator=(const SerialWorker&) = delete;
  ~SerialWorker();  // drops the tasks that still wait

  // Waking a thread costs more than a small task does, so tasks are gathered and handed over together.
  void add(std::function<void()> task) { gathered_.push_back(std::move(task)); }

  // It waits while the thread is far behind, which bounds what the tasks hold on to.
  void hand_over();

  // Returns when all tasks so far have run.
  void finish();

 private:
  using Tasks = std::vector<std::function<void()>>;

  bool has_thread();
  void wait_until_fewer_than(size_t count, std::unique_lock<std::mutex>& lock);
  void work();

  bool may_start_thread_;
  Tasks gathered_;
  std::thread thread_;

  std::mutex mutex_;  // guards all that follows
  std::condition_variable changed_;
  std::deque<Tasks> handed_over_;  // the first are running
  std::exception_ptr failure_;
  bool closing_ = false;
};

}  // namespace pvanalyze

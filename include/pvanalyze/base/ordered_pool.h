// Runs jobs on several threads and hands them back in the order in which they were given.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace pvanalyze {

// A Job has a `run()` that touches nothing but the job. One thread calls `submit` and `take`; it counts as
// one of `threads`, and runs jobs itself rather than wait. Other threads start only once there is work for
// them, so a small input costs none.
template <class Job>
class OrderedPool {
 public:
  explicit OrderedPool(size_t threads) : threads_(threads) {}
  OrderedPool(const OrderedPool&) = delete;
  OrderedPool& operator=(const OrderedPool&) = delete;

  ~OrderedPool() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    work_waits_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  size_t size() const { return slots_.size(); }

  void submit(std::shared_ptr<Job> job) {
    {
      const std::lock_guard lock(mutex_);
      slots_.push_back({std::move(job), nullptr, false});
    }
    work_waits_.notify_one();
    if (workers_.size() + 1 < std::min(threads_, slots_.size())) start_worker();
  }

  // The oldest job, once it has run. What it threw is thrown here.
  std::shared_ptr<Job> take() {
    std::unique_lock lock(mutex_);
    while (!slots_.front().done) {
      if (!run_next(lock)) job_done_.wait(lock);
    }
    Slot slot = std::move(slots_.front());
    slots_.pop_front();
    --started_;
    if (slot.failure) std::rethrow_exception(slot.failure);
    return std::move(slot.job);
  }

 private:
  struct Slot {
    std::shared_ptr<Job> job;
    std::exception_ptr failure;
    bool done;
  };

  void start_worker() {
    try {
      workers_.emplace_back([this] {
        std::unique_lock lock(mutex_);
        while (!closing_) {
          if (!run_next(lock)) work_waits_.wait(lock);
        }
      });
    } catch (const std::system_error&) {
      threads_ = workers_.size() + 1;  // A container may cap the number of threads. Those we have will do.
    }
  }

  bool run_next(std::unique_lock<std::mutex>& lock) {
    if (started_ == slots_.size()) return false;
    Slot& slot = slots_[started_++];  // A deque keeps it in place while others come and go.
    lock.unlock();
    try {
      slot.job->run();
    } catch (...) {
      slot.failure = std::current_exception();
    }
    lock.lock();
    slot.done = true;
    job_done_.notify_one();
    return true;
  }

  size_t threads_;
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable work_waits_;
  std::condition_variable job_done_;
  std::deque<Slot> slots_;
  size_t started_ = 0;
  bool closing_ = false;
};

}  // namespace pvanalyze

#include "pvanalyze/base/serial_worker.h"

#include <system_error>
#include <utility>

namespace pvanalyze {

SerialWorker::~SerialWorker() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void SerialWorker::hand_over() {
  constexpr size_t most_handed_over = 8;
  if (gathered_.empty()) return;
  if (!has_thread()) return finish();
  std::unique_lock lock(mutex_);
  wait_until_fewer_than(most_handed_over, lock);
  handed_over_.push_back(std::exchange(gathered_, {}));
  lock.unlock();
  changed_.notify_all();
}

void SerialWorker::finish() {
  std::unique_lock lock(mutex_);
  wait_until_fewer_than(1, lock);
  lock.unlock();
  for (const auto& task : std::exchange(gathered_, {})) task();
}

bool SerialWorker::has_thread() {
  try {
    if (may_start_thread_ && !thread_.joinable()) thread_ = std::thread(&SerialWorker::work, this);
  } catch (const std::system_error&) {
    may_start_thread_ = false;  // A container may cap the number of threads.
  }
  return may_start_thread_;
}

void SerialWorker::wait_until_fewer_than(size_t count, std::unique_lock<std::mutex>& lock) {
  changed_.wait(lock, [&] { return handed_over_.size() < count || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void SerialWorker::work() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [this] { return !handed_over_.empty() || closing_; });
    if (closing_) return;
    Tasks& tasks = handed_over_.front();  // A deque keeps them in place while others come.
    lock.unlock();
    std::exception_ptr failure;
    try {
      for (const auto& task : std::exchange(tasks, {})) task();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    handed_over_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace pvanalyze

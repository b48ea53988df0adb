// How work moves between threads: the task library's events, and the queue of the thread pool.
#pragma once

#include "pvanalyze/schema/libraries/library_view.h"

namespace pvanalyze::libraries {

// Its thread is in that activity from now on, or in none if the id is zero. Its header has the old id.
struct SetActivityId : LibraryView<SetActivityId> {
  static constexpr std::string_view provider = tasks_provider;
  static constexpr std::string_view event_name = "SetActivityId";

  Bytes new_id;

  void fields(auto& field) { field("NewId", new_id); }
};

struct TaskWaitBegin : LibraryView<TaskWaitBegin> {
  static constexpr std::string_view provider = tasks_provider;
  static constexpr std::string_view event_name = "TaskWait/Send";

  uint32_t task;  // what is waited for
  uint32_t behavior;
  std::optional<uint32_t> waiting_task;  // that of the async method which awaits it

  bool is_await() const { return behavior == 2; }

  void fields(auto& field) {
    field("TaskID", task);
    field("Behavior", behavior);
    field("ContinueWithTaskID", waiting_task);
  }
};

struct TaskWaitEnd : LibraryView<TaskWaitEnd> {
  static constexpr std::string_view provider = tasks_provider;
  static constexpr std::string_view event_name = "TaskWait/Stop";

  uint32_t task;

  void fields(auto& field) { field("TaskID", task); }
};

struct TaskContinuationComplete : LibraryView<TaskContinuationComplete> {
  static constexpr std::string_view provider = tasks_provider;
  static constexpr std::string_view event_name = "TaskWaitContinuationComplete";
};

// The id is the hash code of the work item, which can be queued many times.
template <class Struct>
struct QueuedWork : LibraryView<Struct> {
  static constexpr std::string_view provider = framework_provider;

  uint64_t work_id;

  void fields(auto& field) { field("workID", work_id); }
};

struct WorkEnqueued : QueuedWork<WorkEnqueued> {
  static constexpr std::string_view event_name = "ThreadPoolEnqueueWork";
};

struct WorkDequeued : QueuedWork<WorkDequeued> {
  static constexpr std::string_view event_name = "ThreadPoolDequeueWork";
};

}  // namespace pvanalyze::libraries

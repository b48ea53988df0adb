// Starts a program so that its runtime connects to us and waits, before it runs any managed code.
//
// Every runtime among the program's descendants does the same. One of them becomes the target, and all the
// others are resumed at once, also after this process has ended.
#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/child_process.h"
#include "pvanalyze/record/eventpipe/target.h"

namespace pvanalyze::record {

// On Windows this program is also started to resume the runtimes that outlive a Launch. Returns whether the
// arguments ask for that, once it is done.
bool resume_runtimes_if_asked(const std::vector<std::string>& arguments);

class Launch {
 public:
  // The target is the first runtime that has `name` in its name or command line. Without a name it is the
  // first that is no tool of the SDK on the way to a program, as under `dotnet run`. Throws InputError.
  Launch(ProgramStart start, std::string name, Milliseconds patience);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  // Waits as long as the program lives, and calls `on_waiting` now and then, which may throw to end that. The
  // target is suspended, and can be used only while this object lives. Throws InputError.
  Target wait_for_target(const std::function<void()>& on_waiting);

  // Whether any runtime has started, if only one of the SDK.
  bool has_had_visitor() const { return has_had_visitor_; }

  ChildProcess& program() { return *program_; }

 private:
  // A runtime takes one request on each connection, and then connects again.
  struct Visitor {
    enum class Step : uint8_t { identify, forget_port, resume, wait };

    Step step = Step::identify;
    std::optional<Channel> idle_channel;
  };

  void serve();
  void greet(Channel channel);
  bool choose(const Channel& channel, const Greeting& greeting);
  bool is_wanted(const Target& candidate) const;
  Channel connect_to_target(Milliseconds patience);
  void refuse_ended_program(Instant& last_alive);
  std::optional<Target> attach_to_old_runtime() const;

  std::string name_;
  Milliseconds patience_;
  bool passes_over_sdk_;
  std::string earlier_ports_;
  Listener listener_;
  std::map<std::string, Visitor> visitors_;  // by cookie
  std::string target_cookie_;
  bool is_choosing_ = false;  // never in the forked copy
  std::optional<ChildProcess> program_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Target> target_;
  std::optional<Channel> target_channel_;
  std::atomic<bool> has_had_visitor_ = false;
  std::atomic<bool> is_closing_ = false;
  std::future<void> server_;
};

}  // namespace pvanalyze::record

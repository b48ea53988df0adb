#include "pvanalyze/profile/plumbing.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

// A run of frames of several kinds is named after the kind that comes last here.
enum class Plumbing : uint8_t { none, async_start, async, reflection, thread_pool };

struct PlumbingRule {
  std::string_view type_prefix;
  std::string_view method_prefixes;  // with spaces between them; empty for all methods
  Plumbing kind;
};

constexpr auto plumbing_rules = std::to_array<PlumbingRule>({
    {"System.Runtime.CompilerServices.Async", "Start", Plumbing::async_start},
    {"System.Runtime.CompilerServices.PoolingAsync", "Start", Plumbing::async_start},
    {"System.Runtime.CompilerServices.Async", "", Plumbing::async},
    {"System.Runtime.CompilerServices.PoolingAsync", "", Plumbing::async},
    {"System.Runtime.CompilerServices.TaskAwaiter", "<OutputWaitEtwEvents>", Plumbing::async},
    {"System.Runtime.CompilerServices.YieldAwaitable", "RunAction <OutputCorrelationEtwEvent>",
     Plumbing::async},
    {"System.Threading.ExecutionContext", "Run", Plumbing::async},
    {"System.Threading.Tasks.Task",
     "Execute InnerInvoke Finish RunContinuations RunOrQueue TrySet SetResult <.cctor> Invoke Complete",
     Plumbing::async},
    {"System.Threading.Tasks.AwaitTaskContinuation", "", Plumbing::async},
    {"System.Threading.Tasks.Continu", "", Plumbing::async},
    {"System.Threading.Tasks.SynchronizationContextAwaitTaskContinuation", "", Plumbing::async},
    {"System.Threading.Tasks.UnwrapPromise", "", Plumbing::async},
    {"System.Threading.Tasks.Sources.ManualResetValueTaskSourceCore", "Set Signal Invoke", Plumbing::async},
    {"System.Reflection.MethodBase", "Invoke InterpretedInvoke", Plumbing::reflection},
    {"System.Reflection.MethodInvoker", "Invoke InterpretedInvoke", Plumbing::reflection},
    {"System.Reflection.RuntimeMethodInfo", "Invoke UnsafeInvoke", Plumbing::reflection},
    {"System.RuntimeMethodHandle", "InvokeMethod", Plumbing::reflection},
    {"System.Threading.Thread+StartHelper", "", Plumbing::async},
    {"System.Threading.ThreadHelper", "ThreadStart", Plumbing::async},
    {"System.Threading.ThreadPoolWorkQueue", "Dispatch", Plumbing::thread_pool},
    {"System.Threading.ThreadPool", "<.cctor>", Plumbing::async},
    {"System.Threading.Thread", "StartCallback", Plumbing::async},
    {"System.Threading.PortableThreadPool+WorkerThread", "WorkerThreadStart WorkerDoWork",
     Plumbing::thread_pool},
    {"System.Threading.WindowsThreadPool", "DispatchCallback", Plumbing::thread_pool},
    {"System.Threading._ThreadPoolWaitCallback", "", Plumbing::thread_pool},
    {"System.Threading.QueueUserWorkItemCallback", "", Plumbing::thread_pool},
    {"System.Threading.TimerQueue", "Fire CallCallback <.cctor> System.Threading.IThreadPoolWorkItem",
     Plumbing::thread_pool},
});

Plumbing plumbing_of(const Frame& frame) {
  if (frame.is_application) return Plumbing::none;
  for (const PlumbingRule& rule : plumbing_rules) {
    if (!frame.name.type().starts_with(rule.type_prefix)) continue;
    const std::vector<std::string_view> prefixes = split(rule.method_prefixes, ' ');
    const auto fits = [&frame](std::string_view prefix) { return frame.name.method().starts_with(prefix); };
    if (rule.method_prefixes.empty() || std::any_of(prefixes.begin(), prefixes.end(), fits)) return rule.kind;
  }
  return Plumbing::none;
}

std::string_view label_of_plumbing(Plumbing kind) {
  if (kind == Plumbing::thread_pool) return "[thread-pool plumbing]";
  return kind == Plumbing::reflection ? "[reflection plumbing]" : "[async plumbing]";
}

// The compiler moves the body of an async method M into a type "<M>d__1", and leaves M to start it.
bool is_started_by(const FrameName& body, const FrameName& starter) {
  if (body.method() != "MoveNext" || body.module() != starter.module()) return false;
  std::string mark = "<" + std::string(starter.method()) + ">d";
  if (body.type().find(mark) != std::string_view::npos) return true;
  // The name of a method that implements an interface explicitly has dots, which become dashes in the type.
  std::replace(mark.begin(), mark.end(), '.', '-');
  return body.type().find(mark) != std::string_view::npos;
}

// Frames have the same ids in the folded profile as in the one that it is made from.
class PlumbingFolder {
 public:
  explicit PlumbingFolder(const Profile& profile) : profile_(profile), folded_(profile.unit()) {
    for (size_t id = 0; id < profile.frame_count(); ++id) {
      const Frame& frame = profile.frame(static_cast<FrameId>(id));
      folded_.add_frame(frame);
      kinds_.push_back(plumbing_of(frame));
    }
  }

  // Returns whether folding changed the stack.
  bool add(Path frames, const Weight& weight) {
    path_.clear();
    size_t run_begin = 0;
    for (size_t at = 0; at < frames.size(); ++at) {
      if (at + 1 < frames.size() && kinds_[index_of(frames[at])] != Plumbing::none) continue;
      add_run(frames.subspan(run_begin, at - run_begin));
      const FrameName& name = profile_.frame(frames[at]).name;
      if (!path_.empty() && is_started_by(name, folded_.frame(path_.back()).name)) path_.pop_back();
      path_.push_back(frames[at]);
      run_begin = at + 1;
    }
    folded_.add_weight(folded_.add_path(path_), weight);
    return path_.size() != frames.size();
  }

  Profile& folded() { return folded_; }

 private:
  void add_run(Path run) {
    Plumbing kind = Plumbing::none;
    for (const FrameId frame : run) kind = std::max(kind, kinds_[index_of(frame)]);
    if (kind <= Plumbing::async_start) return;
    path_.push_back(run.size() == 1 ? run.front()
                                    : folded_.add_frame({FrameName::of_label(label_of_plumbing(kind))}));
  }

  const Profile& profile_;
  Profile folded_;
  std::vector<Plumbing> kinds_;  // by frame
  std::vector<FrameId> path_;
};

}  // namespace

bool is_plumbing(const Frame& frame) {
  return plumbing_of(frame) != Plumbing::none;
}

std::optional<Profile> fold_plumbing(const Profile& profile) {
  PlumbingFolder folder(profile);
  bool has_changed = false;
  profile.for_each_stack(
      [&](Path frames, const Weight& weight) { has_changed = folder.add(frames, weight) || has_changed; });
  if (!has_changed) return std::nullopt;
  return std::move(folder.folded());
}

}  // namespace pvanalyze

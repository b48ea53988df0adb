// Each process is followed on a thread of its own, so that one which does not answer holds up no other.
#include <algorithm>
#include <atomic>
#include <filesystem>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "attachment.h"
#include "monitor_view.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/task.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/record/eventpipe/discovery.h"
#include "pvanalyze/record/live_events.h"
#include "pvanalyze/record/naming_sink.h"
#include "pvanalyze/record/probes/usual_probes.h"
#include "pvanalyze/record/runtime_recorder.h"
#include "snapshot_memory.h"
#include "trace_file.h"

namespace pvanalyze {
namespace {

constexpr Milliseconds monitor_pause{50};
constexpr Milliseconds search_interval{500};

bool is_over(const std::future<void>& task) {
  return !task.valid() || task.wait_for(Milliseconds(0)) == std::future_status::ready;
}

// Neither file need exist yet.
bool is_same_place(const std::string& a, const std::string& b) {
  const auto resolved = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(system::to_path(path), ignored),
                                             ignored);
  };
  return a == b || (!resolved(a).empty() && resolved(a) == resolved(b));
}

class Monitor {
 public:
  Monitor(Session& session, Attachment& attachment, record::RecordingPlan plan)
      : console_(session.console()), attachment_(attachment), plan_(std::move(plan)), view_(session) {}

  // Until it ends, or the user has had enough.
  void follow_one(TraceFile* file) {
    std::future<void> task = start_task([this, file] { follow(attachment_.target(), file); });
    while (!is_over(task)) {
      tick();
      if (const std::optional<ProgramEnd> end = attachment_.await_program(Milliseconds(0));
          end && !has_program_ended_) {
        program_end_ = *end;
        has_program_ended_ = true;
      }
    }
    task.get();
  }

  void follow_all(bool everywhere, const std::string& save_path) {
    std::map<std::string, std::future<void>> tasks;  // by address, for as long as that exists
    const auto are_all_over = [&tasks] {
      return std::all_of(tasks.begin(), tasks.end(), [](const auto& task) { return is_over(task.second); });
    };
    has_begun_ = true;
    for (record::Instant next_search; !is_stopping_ || !are_all_over(); tick()) {
      if (is_stopping_ || record::now() < next_search) continue;
      const std::vector<record::Endpoint> endpoints = record::find_endpoints(everywhere);
      std::erase_if(tasks, [&endpoints](const auto& task) {
        const auto is_its = [&task](const record::Endpoint& endpoint) {
          return endpoint.address == task.first;
        };
        return is_over(task.second) && std::none_of(endpoints.begin(), endpoints.end(), is_its);
      });
      for (const record::Endpoint& endpoint : endpoints) {
        if (tasks.contains(endpoint.address)) continue;
        try {
          tasks[endpoint.address] =
              start_task([this, endpoint, &save_path] { try_to_follow(endpoint, save_path); });
        } catch (const InputError&) {
          view_.fail(std::current_exception());
        }
      }
      next_search = record::now() + search_interval;
    }
  }

  std::exception_ptr failure() { return view_.failure(); }

 private:
  void tick() {
    if (has_begun_.exchange(false)) attachment_.start_clock();
    if (attachment_.should_stop() || view_.failure()) is_stopping_ = true;
    if (attachment_.should_abandon()) is_abandoning_ = true;
    view_.refresh();
    std::this_thread::sleep_for(monitor_pause);
  }

  void try_to_follow(const record::Endpoint& endpoint, const std::string& save_path) {
    // A socket exists a moment before its runtime listens on it.
    std::this_thread::sleep_for(monitor_pause);
    std::optional<record::FoundProcess> found =
        record::inquire(endpoint, std::min(plan_.patience, Milliseconds(3000)));
    if (!found || is_stopping_ || !claim(endpoint)) return;
    try {
      if (!found->trouble.empty())
        throw InputError(fmt::format("{}: {}", found->target.label(), found->trouble));
      std::optional<TraceFile> file;
      if (!save_path.empty()) file.emplace(path_for_process(save_path, endpoint.process), console_);
      follow(found->target, file ? &*file : nullptr, false);
    } catch (const InputError& error) {
      view_.warn({"noAnswer", error.what()});
    } catch (const OutputError&) {
      view_.fail(std::current_exception());
    }
    const std::lock_guard lock(mutex_);
    followed_.erase(endpoint.identity());
  }

  // Two addresses can lead to one process.
  bool claim(const record::Endpoint& endpoint) {
    const std::lock_guard lock(mutex_);
    return followed_.insert(endpoint.identity()).second;
  }

  // "gc.nettrace" becomes "gc.1234.nettrace", and for the next process with that id "gc.1234_2.nettrace".
  std::string path_for_process(const std::string& path, int64_t id) {
    const std::lock_guard lock(mutex_);
    const int number = ++files_by_id_[id];
    return with_suffix(path, number == 1 ? fmt::format(".{}", id) : fmt::format(".{}_{}", id, number));
  }

  void follow(record::Target& target, TraceFile* file, bool starts_clock = true) {
    record::LiveEvents source;
    record::TraceWriter writer([file](std::string_view bytes) { file->write(bytes); });
    record::NamingSink named(record::PdbSearch::of(target), writer);
    record::SinkGroup sinks;
    sinks.include(source.sink());
    if (file != nullptr) sinks.include(named);
    record::RecordingPlan plan = plan_;
    if (takes_snapshot(plan.session)) fit_snapshot_to_memory(plan.session, target, {}, console_);
    record::RuntimeRecorder recording(target, plan, sinks);
    if (starts_clock) has_begun_ = true;
    view_.attached(target);

    Dispatcher events;
    GcTracker tracker(
        events, [&](const TrackedGc& gc) { view_.gc_finished(target, gc, tracker.has_server_threads()); });
    GcTracker::subscribe(events,
                         [&tracker](const Event& event, const auto& view) { tracker.on(event, view); });
    const auto advance = [&] {
      if (is_stopping_) recording.stop();
      if (is_abandoning_) recording.abandon();
      recording.advance();
      return !recording.ending();
    };
    const PassReport pass = source.read(events, advance);
    tracker.finish();
    recording.abandon();  // Only if the parser has given up first.
    if (file != nullptr && attachment_.has_program() && !recording.is_stopping()) {
      while (!has_program_ended_ && !is_stopping_) std::this_thread::sleep_for(monitor_pause);
      if (has_program_ended_) recording.add(to_stored(program_end_));
    }
    recording.close();
    if (file != nullptr) file->close();

    std::vector<Warning> warnings;
    if (const std::optional<Warning> warning = warning_for(*recording.ending(), target, file != nullptr))
      warnings.push_back(*warning);
    if (pass.damage.lost_events > 0) {
      warnings.push_back(
          {"lostEvents", fmt::format("{} lost {}, so GCs may be missing; raise --buffersize", target.label(),
                                     counted(pass.damage.lost_events, "event"))});
    }
    view_.detached(target, warnings);
  }

  const Console& console_;
  Attachment& attachment_;
  record::RecordingPlan plan_;
  MonitorView view_;
  std::mutex mutex_;
  std::set<std::pair<int64_t, std::string>> followed_;
  std::map<int64_t, int> files_by_id_;
  ProgramEnd program_end_;  // once the next is set
  std::atomic<bool> has_program_ended_ = false;
  std::atomic<bool> has_begun_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> is_abandoning_ = false;
};

class MonitorCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "monitor",
            .summary = "Show the GCs of running processes as they happen",
            .description =
                "Prints a line for each GC, with each heap's size after it for server GC. On a terminal a "
                "status area shows each process's heap size, allocation rate, share of time paused and "
                "CPU, where 100% is one core. --profile and --providers add to what --save keeps; "
                "`collect --help` describes the profiles.",
            .examples = {"monitor -p 1234 --duration 1s", "monitor --all --duration 1s --format jsonl",
                         "monitor --save gc.nettrace -- dotnet Shop.dll"},
            .opens_traces = false,
            .formats = {Format::text, Format::jsonl},
            .operands = {}};
  }

  void declare(Options& options) override {
    options_.declare_target(options);
    options.flag("--all", follows_all_, "Follow every process that `ps` lists, also those that start later");
    options.text("--save", "FILE", save_path_, "Also save the trace; with --all, one for each process");
    options_.declare_recording(options);
  }

  void check() const override {
    options_.check_target("--all", follows_all_);
    plan();  // It refuses what must not be sent to a runtime.
    if (save_path_ == "-") throw UsageError("--save takes a file, since the GCs go to standard output");
    if (save_path_.empty() && (!options_.profiles.empty() || !options_.providers.empty()))
      throw UsageError("--profile and --providers need --save");
  }

  Outcome run(Session& session) override {
    if (!save_path_.empty() && is_same_place(save_path_, session.settings().output))
      throw UsageError("--save and --output name the same file");
    std::optional<TraceFile> file;
    if (!save_path_.empty()) file.emplace(save_path_, session.console());
    if (follows_all_) file.reset();  // It has shown that the folder can be written to.
    Attachment attachment(options_, session.console());
    session.publish_output();
    say_now(session.console(), fmt::format("Waiting for GCs; {}.", attachment.how_to_stop()));

    std::exception_ptr failure;
    {
      Monitor monitor(session, attachment, plan());
      if (follows_all_) {
        monitor.follow_all(options_.everywhere, save_path_);
      } else {
        monitor.follow_one(file ? &*file : nullptr);
      }
      failure = monitor.failure();
    }
    const int exit_code = attachment.finish(session.messages(), failure != nullptr);
    if (failure) std::rethrow_exception(failure);
    if (file) session.messages().hint("to see the totals:", "pvanalyze gcstats " + shell_path(save_path_));
    return {.exit_code = exit_code};
  }

 private:
  record::RecordingPlan plan() const {
    LiveOptions chosen = options_;
    chosen.profiles.emplace_back("gc");
    record::RecordingPlan plan = chosen.plan();
    plan.session.wants_rundown = !save_path_.empty();
    if (!save_path_.empty()) plan.probes = record::usual_probes();
    return plan;
  }

  LiveOptions options_;
  bool follows_all_ = false;
  std::string save_path_;
};

}  // namespace

std::unique_ptr<Command> make_monitor() {
  return std::make_unique<MonitorCommand>();
}

}  // namespace pvanalyze

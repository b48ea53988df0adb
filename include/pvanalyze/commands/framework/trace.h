// A trace that a command has been given. Reading it through this applies `--process`, shows progress, and
// passes on its damage and the analyzers' remarks as warnings and notes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "pvanalyze/analysis/events/event_inventory.h"
#include "pvanalyze/analysis/survey/coverage.h"
#include "pvanalyze/analysis/survey/topic.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/commands/framework/messages.h"
#include "pvanalyze/commands/framework/progress.h"
#include "pvanalyze/commands/framework/settings.h"
#include "pvanalyze/symbols/runtimes.h"
#include "pvanalyze/trace/dispatcher.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

// Throws InputError. The second argument is `--entry`.
using Opener = std::function<std::unique_ptr<EventSource>(const std::string& path, const std::string& entry)>;

class Trace {
 public:
  Trace(std::string path, const Opener& open, const Settings& settings, Messages& messages,
        Progress& progress, Output& out);

  const std::string& path() const { return path_; }
  std::string name() const;
  // For a command line that a result suggests. A path such as /dev/fd/63 means nothing to a later command, so
  // the placeholder TRACE stands for it.
  std::string shell_word() const;
  const TraceHeader& header() const { return source_->header(); }
  const std::vector<Warning>& warnings() const { return warnings_; }

  // The pass that the result comes from. It covers the processes that `--process` chooses, or `only` that
  // one.
  PassReport read(Dispatcher& events, std::optional<ProcessId> only = std::nullopt);

  // A pass to look something up. It covers all processes, and does not report damage. Before the main pass,
  // it has a stream copied to a temporary file. During or after that pass, it needs `can_read_again`.
  PassReport read_unfiltered(Dispatcher& events);

  // False for a pipe, unless a copy is kept.
  bool can_read_again() const { return source_->can_read_again(); }

  // For a command that will look something up after its main pass. Call it before that pass.
  void keep_copy();

  // For a command that needs it before its main pass. It may take a pass of its own.
  double likely_duration_ms();

  // For the session: ends the main pass early, if it is under way.
  void stop_main_pass();

  // For the session: says why the result has nothing on these topics.
  void explain_empty(const std::vector<const Topic*>& topics, bool is_filtered);

 private:
  PassReport make_pass(Dispatcher& events);
  std::set<ProcessId> chosen_processes();
  bool was_switched_on(const Topic& topic) const;
  std::string with_path(std::string message) const;
  void warn(const Warning& warning);
  void pass_on(Warning remark);
  [[noreturn]] void refuse(const InputError& cause) const;

  std::string path_;
  const Settings& settings_;
  Messages& messages_;
  Progress& progress_;
  Output& out_;
  std::unique_ptr<EventSource> source_;
  bool has_begun_main_pass_ = false;
  Dispatcher* main_pass_ = nullptr;            // while it is under way
  std::optional<RuntimeTable> runtimes_;       // for hints
  std::optional<EnabledProviders> providers_;  // for hints
  std::optional<EventInventory> inventory_;    // explains an empty result; a pipe's is taken on the main pass
  double duration_ms_ = 0;
  std::vector<Warning> warnings_;
  // Remarks wait for the end of the main pass, so that they follow the damage that may have caused them.
  std::optional<std::vector<Warning>> waiting_remarks_;
};

}  // namespace pvanalyze

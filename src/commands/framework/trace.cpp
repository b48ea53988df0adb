#include "pvanalyze/commands/framework/trace.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "damage_warnings.h"
#include "pvanalyze/analysis/events/event_census.h"
#include "pvanalyze/analysis/events/silent_loss.h"
#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/analysis/processes/processes.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/trace/event_feed.h"

namespace pvanalyze {
namespace {

// One thread merges what the others decode, and more than these cannot be kept busy.
constexpr size_t most_default_threads = 16;
constexpr size_t most_threads = 256;

std::string commands_served_by(const EventInventory& inventory) {
  std::string commands;
  for (const Subject* const subject : all_subjects()) {
    if (subject->topic == &topics::everything || inventory.stock_of(subject->topic->is_about).count == 0)
      continue;
    for (const std::string_view command : subject->commands) commands += fmt::format("{}, ", command);
  }
  return commands + "summary, diff and info";
}

}  // namespace

Trace::Trace(std::string path, const Opener& open, const Settings& settings, Messages& messages,
             Progress& progress, Output& out)
    : path_(std::move(path)), settings_(settings), messages_(messages), progress_(progress), out_(out) {
  try {
    source_ = open(path_, settings_.entry);
  } catch (const InputError& error) {
    refuse(error);
  }
}

std::string Trace::name() const {
  return path_ == "-" ? "standard input" : system::to_utf8(system::to_path(path_).filename());
}

std::string Trace::shell_word() const {
  if (path_ == "-") return path_;
  if (system::names_a_stream(path_)) return "TRACE";
  return shell_path(path_);
}

PassReport Trace::read(Dispatcher& events, std::optional<ProcessId> only) {
  if (only || !settings_.process.empty()) events.keep_only(only ? std::set{*only} : chosen_processes());
  waiting_remarks_.emplace();
  has_begun_main_pass_ = true;
  if (!can_read_again()) inventory_.emplace(events);
  std::optional<SilentLoss> silent_loss;
  if (!header().traits.counts_lost_events) silent_loss.emplace(events);
  main_pass_ = &events;
  // If a file's window leaves these out, `explain_empty` reads them again.
  const Scope scope_of_hints = can_read_again() ? Scope::window : Scope::whole_trace;
  runtimes_.emplace(events, scope_of_hints);
  providers_.emplace(events, scope_of_hints);
  PassReport pass = make_pass(events);
  main_pass_ = nullptr;
  EventFeed(events).stacks().close();
  duration_ms_ = pass.duration_ms;
  for (const Warning& warning : damage_warnings(pass.damage, header().traits)) warn(warning);
  if (silent_loss && pass.damage.lost_events == 0 && pass.damage.damaged_blocks == 0)
    pass.damage.lost_events = silent_loss->report();
  const std::optional<std::vector<Warning>> remarks = std::exchange(waiting_remarks_, std::nullopt);
  for (const Warning& remark : *remarks) pass_on(remark);
  return pass;
}

PassReport Trace::read_unfiltered(Dispatcher& events) {
  if (!has_begun_main_pass_) keep_copy();
  return make_pass(events);
}

void Trace::stop_main_pass() {
  if (main_pass_ != nullptr) main_pass_->stop();
}

void Trace::keep_copy() {
  try {
    source_->keep_copy();
  } catch (const InputError& error) {
    refuse(error);
  }
}

PassReport Trace::make_pass(Dispatcher& events) {
  ReadOptions options;
  options.progress = [this](double share) { progress_.show(share); };
  options.before_waiting = [this] { out_.flush(); };
  options.threads = settings_.threads > 0 ? std::min(settings_.threads, most_threads)
                                          : std::min(system::core_count(), most_default_threads);
  events.allow_threads(options.threads > 1);
  events.remarks().send_to([this](Warning remark) { pass_on(std::move(remark)); });
  try {
    return source_->read(events, options);
  } catch (const InputError& error) {
    refuse(error);
  }
}

double Trace::likely_duration_ms() {
  keep_copy();
  if (const std::optional<double> quick = source_->quick_duration_ms()) return *quick;
  Dispatcher no_analyzers;
  return read_unfiltered(no_analyzers).duration_ms;
}

// A process's name comes at the end of the trace, so choosing by it takes a pass of its own.
std::set<ProcessId> Trace::chosen_processes() {
  Dispatcher events;
  const ProcessTable processes(events);
  const EventCensus census(events);
  read_unfiltered(events);

  constexpr size_t most_listed = 10;
  std::set<ProcessId> chosen;
  std::vector<std::string> listed;
  for (const ProcessId id : census.processes()) {
    const Process process = processes[id];
    if (process.matches(settings_.process)) chosen.insert(id);
    if (listed.size() < most_listed)
      listed.push_back(fmt::format("{} (PID {})", process.name, number_of(id)));
  }
  if (chosen.empty() && !listed.empty()) {
    messages_.hint(
        fmt::format("no process matches '{}'; the trace has {}{}", settings_.process, fmt::join(listed, ", "),
                    census.processes().size() > most_listed ? ", and more that `info` lists" : ""));
  }
  return chosen;
}

void Trace::explain_empty(const std::vector<const Topic*>& topics, bool is_filtered) {
  // Without a filter the result's own pass has seen the whole trace, and there is nothing more to find.
  const bool is_narrowed = is_filtered || !settings_.window.is_whole() || !settings_.process.empty();
  const std::string_view finished_kind = header().traits.finished_kind;
  if ((is_narrowed || !finished_kind.empty()) && !inventory_) {
    Dispatcher events;
    inventory_.emplace(events);
    runtimes_.emplace(events);
    providers_.emplace(events, Scope::whole_trace);
    duration_ms_ = read_unfiltered(events).duration_ms;
  }
  for (const Topic* const empty_topic : topics) {
    const Topic& topic = *empty_topic;
    const EventInventory::Stock stock =
        is_narrowed ? inventory_->stock_of(topic.is_about) : EventInventory::Stock();
    if (stock.count > 0) {
      messages_.hint(with_path(fmt::format(
          "none in this window or filter; the whole trace (0 to {:.1f} ms) has {}, from {:.1f} ms on",
          duration_ms_, counted(stock.count, topic.event_noun), stock.first_ms)));
      continue;
    }
    if (!finished_kind.empty()) {
      messages_.hint(
          with_path(fmt::format("no {}s found: this {} file holds none; it serves {}", topic.event_noun,
                                finished_kind, commands_served_by(*inventory_))));
      continue;
    }
    const auto hint = runtimes_ ? topic.obstacle(runtimes_->common(), header().traits) : std::nullopt;
    if (hint) {
      messages_.hint(with_path(fmt::format("no {}s found: {}", topic.event_noun, *hint)));
      continue;
    }
    if (was_switched_on(topic)) {
      messages_.hint(with_path(
          fmt::format("no {}s found: the recording asked for them, and there were none", topic.event_noun)));
      continue;
    }
    const std::string message = with_path(fmt::format(
        "no {}s found: they were not recorded, or there were none. To record them:", topic.event_noun));
    messages_.hint(message, topic, header().traits);
    if (!topic.remark.empty() && !topic.command_for(header().traits))
      messages_.say(fmt::format("  {}", topic.remark));
  }
}

bool Trace::was_switched_on(const Topic& topic) const {
  const std::vector<const Subject*>& subjects = all_subjects();
  return providers_ && std::any_of(subjects.begin(), subjects.end(), [&](const Subject* subject) {
           return subject->topic == &topic && providers_->has_any_of(subject->signs.switches);
         });
}

// With several traces, a message says which one it is about.
std::string Trace::with_path(std::string message) const {
  return settings_.operands.size() > 1 ? fmt::format("{}: {}", path_, message) : std::move(message);
}

void Trace::warn(const Warning& warning) {
  const std::string message = with_path(warning.message);
  const auto is_same = [&message](const Warning& earlier) { return earlier.message == message; };
  if (std::any_of(warnings_.begin(), warnings_.end(), is_same)) return;
  messages_.warn(warnings_.emplace_back(Warning{warning.code, message}));
}

// A remark without a code is a note.
void Trace::pass_on(Warning remark) {
  if (waiting_remarks_) return waiting_remarks_->push_back(std::move(remark));
  if (!remark.code.empty()) return warn(remark);
  messages_.note(with_path(std::move(remark.message)));
}

void Trace::refuse(const InputError& cause) const {
  throw InputError(
      fmt::format("cannot read {}: {}", path_ == "-" ? name() : fmt::format("'{}'", path_), cause.what()),
      cause.list());
}

}  // namespace pvanalyze

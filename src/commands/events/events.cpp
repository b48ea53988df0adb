#include <functional>
#include <map>
#include <utility>

#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/symbol_options.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/report/site_list.h"
#include "rows.h"

namespace pvanalyze {
namespace {

// Rows are written as they come, but a type's name may come later. So when the first name is needed, this
// reads the whole file for them. A pipe cannot be read ahead: there it knows the names that have come so far.
class LazyTypeNames {
 public:
  LazyTypeNames(Trace& trace, Dispatcher& main_pass)
      : trace_(trace),
        must_read_(trace.can_read_again()),
        names_(must_read_ ? events_ : main_pass, Scope::whole_trace) {
    names_.learn_from_ticks(must_read_ ? events_ : main_pass);
  }

  std::string find(ProcessId process, uint64_t type_id) {
    if (std::exchange(must_read_, false)) trace_.read_unfiltered(events_);
    return names_.find(process, type_id).value_or("");
  }

 private:
  Trace& trace_;
  bool must_read_;
  Dispatcher events_;
  TypeNames names_;
};

// The methods' names come at the end of a trace, so this reads it once before any row is written.
class StackNames {
 public:
  StackNames(Session& session, const SymbolOptions& symbols)
      : sites_(events_),
        list_(sites_, Unit::count, RuntimeFrames::exception_dispatch, {.grouping = Grouping::line}) {
    symbols.join(session, sites_);
    session.trace().read_unfiltered(events_);
  }

  std::vector<std::string> keys() const {
    if (list_.has_lines()) return {"stack", "lines"};
    return {"stack"};
  }

  EventRows::Frames frames_of(const Event& event, const StackTable& stacks) {
    if (event.stack == StackId::none) return {};
    return list_.frames_of(
        {event.process, stacks.addresses(event.stack), event.time_ms, stack_cause_of(*event.type)});
  }

 private:
  Dispatcher events_;
  CallSites sites_;
  SiteList list_;
};

void print_event_counts(Session& session, const std::vector<EventCount>& counts) {
  const Columns<EventCount>& columns = event_count_columns();
  const auto to_json = [&columns](const EventCount& count) { return columns.object(count); };
  if (session.format() == Format::json || session.format() == Format::csv)
    return session.print_array(counts, to_json, {{"events", columns.keys()}});
  if (session.format() == Format::jsonl) {
    JsonWriter json(session.out(), JsonStyle::compact);
    for (const EventCount& count : counts) json.document(to_json(count));
    return;
  }
  if (counts.empty()) return;
  TextWriter text = session.text();
  columns.print(text, counts, {.rule = 80});
  text.blank();
  text.line("Total: {} unique event types", counts.size());
}

class EventsCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "events",
            .summary = "Single events with their payloads, or a count of each kind",
            .description =
                "Text filters match any part, ignoring case. JSON has every field of a payload, and so "
                "has text with --wide. To record an EventSource of your own, give its name to --providers "
                "of `collect`.",
            .examples = {"events trace.nettrace --list", "events trace.nettrace --type GCStart --limit 5",
                         "events trace.nettrace --payload ConnectionReset --limit 0 --format jsonl"},
            .topic = &topics::everything,
            .formats = {Format::text, Format::json, Format::jsonl},
            .tables = {"events"},
            .secrets = Secrets::shown};
  }

  void declare(Options& options) override {
    options.flag("--list", list_, "Count the events of each name instead of listing them");
    options.text("--type", "TEXT", filter_.type,
                 "Only events with this in their name, as GC/Start or GCStart");
    options.text("--provider", "TEXT", filter_.provider, "Only events with this in their provider's name");
    options.id("--pid", filter_.process, "Only events of the process with this id");
    options.id("--tid", filter_.thread, "Only events of the thread with this id");
    options.text("--payload", "TEXT", filter_.payload, "Only events with this in any field");
    options.count("--limit", limit_,
                  "List the first N events; 0 lists all. The counts of --list are always whole");
    options.flag("--stacks", stacks_, "Show each event's call stack");
    symbols_.declare(options);
  }

  Outcome run(Session& session) override {
    const size_t rows = list_ ? count_by_name(session) : stream(session);
    return Outcome::empty_if(rows == 0, topics::everything, filter_.is_set());
  }

 private:
  size_t count_by_name(Session& session) const {
    const std::vector<EventCount> counts =
        filter_.looks_at_each_event() ? count_each(session) : count_in_bulk(session);
    print_event_counts(session, counts);
    return counts.size();
  }

  std::vector<EventCount> count_in_bulk(Session& session) const {
    Dispatcher events(session.window());
    const EventCensus census(events, std::bind_front(&EventFilter::accepts_name, &filter_));
    session.trace().read(events);
    return census.names().by_name();
  }

  std::vector<EventCount> count_each(Session& session) const {
    Dispatcher events(session.window());
    NameTally tally;
    std::map<const clr::Description*, size_t> slots;
    const EventSearch search(events, filter_, Delivery::each, [&](const FoundEvent& found) {
      const auto [slot, is_new] = slots.try_emplace(&found.description);
      if (is_new) slot->second = tally.slot_for(*found.event.type, found.description);
      tally.add(slot->second, 1);
    });
    session.trace().read(events);
    return tally.by_name();
  }

  size_t stream(Session& session) {
    stacks_ = stacks_ || symbols_.is_given();
    Trace& trace = session.trace();
    const std::unique_ptr<StackNames> stack_names =
        stacks_ ? std::make_unique<StackNames>(session, symbols_) : nullptr;
    const std::unique_ptr<EventRows> rows =
        EventRows::make(session, limit_, stack_names ? stack_names->keys() : std::vector<std::string>());

    Dispatcher events(session.window());
    LazyTypeNames type_names(trace, events);
    size_t count = 0;
    const auto write_row = [&](const FoundEvent& found) {
      const auto namer = [&](uint64_t type_id) { return type_names.find(found.event.process, type_id); };
      const EventRows::Frames stack =
          stack_names ? stack_names->frames_of(found.event, events.stacks()) : EventRows::Frames();
      rows->write(found, namer, stack_names ? &stack : nullptr);
      if (++count == limit_) events.stop();
    };
    const EventSearch search(events, filter_, stacks_ ? Delivery::with_stack : Delivery::each, write_row);
    trace.read(events);
    rows->finish(count);
    return count;
  }

  bool list_ = false;
  EventFilter filter_;
  size_t limit_ = 100;
  bool stacks_ = false;
  SymbolOptions symbols_;
};

}  // namespace

std::unique_ptr<Command> make_events() {
  return std::make_unique<EventsCommand>();
}

}  // namespace pvanalyze

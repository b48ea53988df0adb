#include "pvanalyze/analysis/exceptions/exceptions_subject.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/stack_options.h"
#include "pvanalyze/report/csv.h"
#include "pvanalyze/report/name_column.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/report/site_list.h"
#include "pvanalyze/report/table.h"

namespace pvanalyze {
namespace {

// `sites` is null without `--stacks`.
Columns<Throw> listed_throw_columns(const Exceptions& exceptions, SiteList* sites) {
  Columns<Throw> columns = throw_columns(exceptions);
  if (sites == nullptr) return columns;
  columns.add({"stack", "", cell::plain,
               [sites](const Throw& thrown) { return frames_json(sites->frames_of(thrown.origin)); }});
  if (sites->has_lines()) {
    columns.add({"lines", "", cell::plain,
                 [sites](const Throw& thrown) { return lines_json(sites->frames_of(thrown.origin)); }});
  }
  return columns;
}

// With `--limit 0` there can be millions of rows, so JSON and CSV hold only one at a time.
void write_exceptions_json(Session& session, const Exceptions& exceptions, SiteList* sites) {
  JsonWriter json = session.json();
  json.begin_object();
  json.key("exceptions").begin_array();
  const Columns<Throw> columns = listed_throw_columns(exceptions, sites);
  for (const Throw& thrown : exceptions.listed()) json.document(columns.object(thrown));
  json.end();
  const std::vector<ExceptionRow> rows = exceptions.by_type();
  json.key("summary").begin_object();
  for (const ExceptionRow& row : rows) json.key(row.type).number(row.count);
  json.end();
  if (sites != nullptr) {
    json.key("stacks").begin_object();
    for (const ExceptionRow& row : rows) json.key(row.type).document(sites->to_json(row.origins, "count"));
    json.end();
  }
  json.members({{"rethrows", or_null(rethrows_in(rows))}, {"warnings", session.warnings_json()}});
  json.end();
}

void write_exceptions_csv(Session& session, const Exceptions& exceptions, SiteList* sites) {
  if (session.settings().table == "summary") {
    CsvWriter csv(session.out(), {"name", "value"});
    for (const ExceptionRow& row : exceptions.by_type()) csv.row({{"name", row.type}, {"value", row.count}});
    return;
  }
  const Columns<Throw> columns = listed_throw_columns(exceptions, sites);
  CsvWriter csv(session.out(), columns.keys());
  for (const Throw& thrown : exceptions.listed()) csv.row(columns.object(thrown));
}

void print_exceptions(TextWriter text, const Exceptions& exceptions, SiteList* sites) {
  text.heading("Exception Summary");
  for (const ExceptionRow& row : exceptions.by_type()) {
    text.line("{:7}x  {}", row.count, type_text(text, row.type));
    if (row.rethrows > 0U)
      text.line("{:10}{}, and {}", "", counted(row.first_throws(), "first throw"),
                counted(*row.rethrows, "rethrow"));
    if (sites != nullptr) sites->print(text, row.origins, 10);
  }
  text.blank();
  text.heading(fmt::format("Exceptions ({} of {})", exceptions.listed().size(), exceptions.total()));
  Table table(
      text,
      {{"Time (ms)", 12}, {"PID", 6}, {"TID", 6}, {"Type", 40, Align::left}, {"Message", 0, Align::left}},
      {.rule = 100});
  for (const Throw& thrown : exceptions.listed()) {
    table.row({fixed(round_to(thrown.time_ms, 3), 3), id_text(thrown.origin.thread.process),
               id_text(thrown.origin.thread.thread),
               text.cut(type_text(text, exceptions.name(thrown.type)), 40), text.cut(thrown.message, 40)});
    if (sites == nullptr) continue;
    if (exceptions.is_rethrow(thrown) == true) text.line("{:30}rethrown", "");
    print_frames(text, sites->frames_of(thrown.origin), std::string(30, ' '));
  }
}

class ExceptionsCommand final : public Command {
 public:
  Definition definition() const override {
    return {
        .name = "exceptions",
        .summary = "Exceptions thrown, by type and one by one",
        .description =
            "Counts every throw and rethrow, caught or not. Each await that an exception passes throws it "
            "again, so rethrows are also counted apart.",
        .examples = {"exceptions trace.nettrace", "exceptions trace.nettrace --type NullReference --stacks"},
        .topic = &topics::exceptions,
        .tables = {"exceptions", "summary"}};
  }

  void declare(Options& options) override {
    options.text("--type", "TEXT", type_, "Only the types with this in their name");
    options.count("--limit", limit_,
                  "List the first N throws; 0 lists all. The counts by type are always whole");
    stack_options_.declare_stacks_flag(options, "Show the call stacks that threw");
    options.flag("--rethrows", rethrows_, "With --stacks: also show the call stacks that rethrew");
    stack_options_.declare(options);
  }

  Outcome run(Session& session) override {
    Dispatcher events(session.window());
    CallSites sites(events);
    stack_options_.join(session, events, sites);
    const Exceptions exceptions(
        events, sites,
        {.type = type_, .listed = limit_ == 0 ? SIZE_MAX : limit_, .with_rethrow_origins = rethrows_});
    session.trace().read(events);
    if (stack_options_.shows_stacks() && !rethrows_) note_rethrows(exceptions.by_type(), events.remarks());

    const auto list = stack_options_.site_list(sites, Unit::count, RuntimeFrames::exception_dispatch);
    if (session.format() == Format::json) {
      write_exceptions_json(session, exceptions, list.get());
    } else if (session.format() == Format::csv) {
      write_exceptions_csv(session, exceptions, list.get());
    } else if (exceptions.total() > 0) {
      print_exceptions(session.text(), exceptions, list.get());
    }
    return Outcome::empty_if(exceptions.total() == 0, topics::exceptions,
                             !type_.empty() || stack_options_.selects_events());
  }

 private:
  std::string type_;
  size_t limit_ = 100;
  StackOptions stack_options_;
  bool rethrows_ = false;
};

}  // namespace

std::unique_ptr<Command> make_exceptions() {
  return std::make_unique<ExceptionsCommand>();
}

}  // namespace pvanalyze

#include <fmt/ranges.h>

#include "pvanalyze/analysis/heap/heap_report.h"
#include "pvanalyze/analysis/heap/heap_subject.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/symbols/source_name.h"

namespace pvanalyze {
namespace {

// The snapshots of one trace.
struct SnapshotPass {
  SnapshotPass(Trace& trace, Window window)
      : events(window), snapshots(events, HeapSnapshots::Detail::types) {
    has_lost_events = trace.read(events).damage.lost_events > 0;
    snapshots.finish();
  }

  Dispatcher events;
  HeapSnapshots snapshots;
  bool has_lost_events = false;
};

struct SnapshotRow {
  HeapTotals totals;
  std::string trace;
  std::optional<bool> is_whole;
};

// The events of static fields are not numbered, so the loss of one would leave no gap.
SnapshotRow snapshot_row(const HeapTotals& totals, const SnapshotPass& pass, const Trace& trace) {
  const bool is_unsure = totals.is_whole && pass.has_lost_events;
  return {totals, trace.name(), is_unsure ? std::nullopt : std::optional(totals.is_whole)};
}

Columns<SnapshotRow> snapshot_columns() {
  return {
      {"timeMs", "Time ms", cell::ms, [](const SnapshotRow& row) { return row.totals.time_ms; }},
      {"objects", "Objects", cell::count, [](const SnapshotRow& row) { return row.totals.objects; }},
      {"references", "References", cell::count, [](const SnapshotRow& row) { return row.totals.references; }},
      {"bytes", "Size", cell::bytes, [](const SnapshotRow& row) { return row.totals.bytes; }},
      {"whole", "Whole", cell::plain, &SnapshotRow::is_whole},
      {"processId", "PID", cell::plain,
       [](const SnapshotRow& row) { return process_id_json(row.totals.process); }},
      {"trace", "Trace", cell::name, &SnapshotRow::trace}};
}

template <std::optional<HoldingPath> HeapRow::*Path>
Json path_steps(const HeapRow& row) {
  return row.*Path ? Json((row.*Path)->steps) : Json();
}

template <std::optional<HoldingPath> HeapRow::*Path>
Json path_objects(const HeapRow& row) {
  return row.*Path ? Json((row.*Path)->objects) : Json();
}

Columns<HeapRow> heap_type_columns(bool compares) {
  const auto title = [compares](const char* text) { return compares ? text : ""; };
  return {{"name", "Type", cell::name, [](const HeapRow& row) { return FrameName::of_type(row.name); }},
          {"count", "Count", cell::count, &HeapRow::count},
          {"bytes", "Size", cell::bytes, &HeapRow::bytes},
          {"retainedBytes", "Retained", cell::bytes, &HeapRow::retained_bytes},
          {"countChange", title("+Count"), cell::count, &HeapRow::count_change},
          {"bytesChange", title("+Size"), cell::bytes, &HeapRow::bytes_change},
          {"retainedBytesChange", title("+Retained"), cell::bytes, &HeapRow::retained_change},
          {"heldBy", "", cell::plain, path_steps<&HeapRow::held_by>},
          {"heldByCount", "", cell::plain, path_objects<&HeapRow::held_by>},
          {"retainedBy", "", cell::plain, path_steps<&HeapRow::retained_by>},
          {"retainedByCount", "", cell::plain, path_objects<&HeapRow::retained_by>}};
}

// From the root down, so that it reads as the code that would reach the objects.
void print_holders(TextWriter& text, const HeapRow& row) {
  const std::optional<HoldingPath>& path = row.retained_by;
  if (!path || row.count == 0) return;
  if (path->steps.empty()) return text.line("      reached from no root, as the runtime's constants are");
  std::vector<std::string> steps(path->steps.rbegin(), path->steps.rend());
  if (!text.is_wide()) {
    for (size_t step = 1; step < steps.size(); ++step) steps[step] = display_type_name(steps[step]);
  }
  const std::string share = path->objects < row.count ? grouped(path->objects) + " of them " : "";
  text.paragraph(fmt::format("{}held by {}", share, fmt::join(steps, " > ")), "      ");
}

void print_heap(TextWriter text, const std::vector<SnapshotRow>& snapshots, const HeapReport& report,
                bool compares) {
  text.heading(compares ? "Heap Growth" : "Live Heap");
  snapshot_columns().print(text, snapshots);
  if (report.rows.empty()) return;
  text.blank();
  heap_type_columns(compares).print(text, report.rows, {},
                                    [&text](const HeapRow& row) { print_holders(text, row); });
  if (report.rows.size() == report.matching_types) return;
  text.blank();
  text.line("  {} of {}; --top 0 shows all.", report.rows.size(), counted(report.matching_types, "type"));
}

void remark_on_heap(const HeapReport& report, const Remarks& remarks) {
  if (report.unnamed_objects > 0) {
    remarks.warn(
        "unnamedTypes",
        fmt::format("the trace has no type name for {}, so those types show their ids. The runtime names "
                    "a type only once while any recording asks for types: stop the other recording and "
                    "take the snapshot again, or give an earlier one of the same process with --base",
                    counted(report.unnamed_objects, "object")));
  }
  if (report.growth_of_recording > 0) {
    remarks.note(
        fmt::format("the changes leave out {} that the process has made to describe events to a recording",
                    decimal_size(static_cast<double>(report.growth_of_recording))));
  }
  if (report.is_matched_by_name) {
    remarks.note(
        "the snapshots are of two processes, so types are matched by name, and nested types of one name are "
        "added up");
  }
}

class HeapCommand final : public Command {
 public:
  Definition definition() const override {
    return {
        .name = "heap",
        .summary = "What is alive by type, what holds it, and what grew between two snapshots",
        .description =
            "Describes the last heap snapshot in the trace. `pvanalyze collect -p PID --profile heap` takes "
            "one. A type's retained size is what would be freed with all its objects. Under each type is the "
            "path from a root that holds the most of it.\n"
            "With --base, or with several snapshots in the trace, it compares the last with the first, ranks "
            "by the growth of the retained size, and shows the path that gained most.",
        .examples = {"heap trace.nettrace", "heap new.nettrace --base base.nettrace --top 5",
                     "heap trace.nettrace --type Order --wide"},
        .topic = &topics::heap,
        .tables = {"types", "snapshots"}};
  }

  void declare(Options& options) override {
    options.count("--top", query_.top, "Show N types; 0 shows all");
    options.text("--type", "TEXT", query_.type, "Only the types with this in their name");
    options.add({"--base", "FILE", "Compare with the first snapshot of this earlier trace",
                 [this](const std::string& path) { base_path_ = path; }});
  }

  Outcome run(Session& session) override {
    std::vector<SnapshotRow> snapshots;
    std::optional<SnapshotPass> earlier;
    const HeapSnapshot* base = nullptr;
    if (base_path_) {
      Trace& trace = session.open_trace(*base_path_);
      base = earlier.emplace(trace, Window()).snapshots.first();
      if (base == nullptr) refuse_base(*base_path_);
      snapshots.push_back(snapshot_row(base->totals, *earlier, trace));
    }
    SnapshotPass pass(session.trace(), session.window());
    for (const HeapTotals& totals : pass.snapshots.totals())
      snapshots.push_back(snapshot_row(totals, pass, session.trace()));
    const HeapSnapshot* const last = pass.snapshots.last();
    if (base == nullptr && pass.snapshots.first() != last) base = pass.snapshots.first();

    const HeapReport report = last != nullptr ? report_heap(*last, base, query_) : HeapReport();
    remark_on_heap(report, pass.events.remarks());
    if (session.format() != Format::text) {
      ResultDocument result;
      result.add_table("snapshots", snapshot_columns(), snapshots);
      result.add_table("types", heap_type_columns(base != nullptr), report.rows);
      session.print(result);
    } else if (last != nullptr) {
      print_heap(session.text(), snapshots, report, base != nullptr);
    }
    if (last != nullptr) suggest(session, *last, report, base != nullptr);
    return Outcome::empty_if(last == nullptr, topics::heap);
  }

 private:
  [[noreturn]] static void refuse_base(const std::string& path) {
    throw InputError(
        fmt::format("--base '{}' holds no heap snapshot to compare with; `pvanalyze collect -p PID --profile "
                    "heap` takes one",
                    path));
  }

  void suggest(Session& session, const HeapSnapshot& last, const HeapReport& report, bool compares) const {
    if (report.matching_types == 0) {
      session.messages().hint(fmt::format("no type has '{}' in its name; the snapshot has {}", query_.type,
                                          counted(last.types.size(), "type")));
    } else if (!compares && last.totals.is_whole && session.format() == Format::text) {
      const std::string later = unused_path("later.nettrace");
      session.messages().hint(
          "to find a leak, let the process work for a while, take a second snapshot and compare them:",
          fmt::format("pvanalyze collect {} && pvanalyze heap {} --base {}",
                      snapshot_options(last.totals.process, later), later, session.trace().shell_word()));
    }
  }

  HeapQuery query_{.top = 20};
  std::optional<std::string> base_path_;
};

}  // namespace

std::unique_ptr<Command> make_heap() {
  return std::make_unique<HeapCommand>();
}

}  // namespace pvanalyze

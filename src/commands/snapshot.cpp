#include "pvanalyze/analysis/cpu/cpu_samples.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/profile/flat_views.h"
#include "pvanalyze/report/cpu_basis.h"
#include "pvanalyze/report/name_column.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

constexpr size_t snapshot_methods = 5;
constexpr size_t snapshot_exceptions = 10;
constexpr size_t snapshot_event_names = 15;

struct Snapshot {
  double at_ms;
  Window window;
  const ProcessTable& processes;
  std::vector<const Gc*> gcs;
  Profile cpu;
  const Exceptions& exceptions;
  const EventCensus& census;
  std::optional<CpuBasis> cpu_basis;

  std::vector<FrameTotals> top_methods() const {
    std::vector<FrameTotals> methods = top_frames(cpu, Ranking::exclusive);
    keep_top(methods, snapshot_methods);
    return methods;
  }

  double percent(const FrameTotals& method) const {
    return percent_of(method.exclusive.amount, cpu.total().amount);
  }
};

Columns<FrameTotals> snapshot_method_columns(const Snapshot& snapshot) {
  return {
      {"name", "", cell::method,
       [&snapshot](const FrameTotals& row) { return snapshot.cpu.frame(row.frame).name; }},
      {"exclusiveMs", "", cell::decimal(2, 2), [](const FrameTotals& row) { return row.exclusive.amount; }},
      {"percent", "", cell::percent, [&snapshot](const FrameTotals& row) { return snapshot.percent(row); }}};
}

ResultDocument snapshot_document(const Snapshot& snapshot) {
  const auto part = [](const char* count_key, uint64_t count, const char* list_key, Json list) {
    return list.empty() ? Json() : Json{{count_key, count}, {list_key, std::move(list)}};
  };
  const auto one_gc = [&](const Gc* gc) { return gc_json(*gc, snapshot.processes[gc->process]); };
  const Columns<FrameTotals> methods = snapshot_method_columns(snapshot);
  const Columns<Throw> throws = throw_columns(snapshot.exceptions);
  std::vector<EventCount> counts = snapshot.census.names().by_name();
  keep_top(counts, snapshot_event_names);
  return ResultDocument(
      {{"at", rounded(snapshot.at_ms, 1)},
       {"windowFrom", rounded(snapshot.window.from_ms, 1)},
       {"windowTo", rounded(snapshot.window.to_ms, 1)},
       {"gc", part("count", snapshot.gcs.size(), "gcEvents", array_of(snapshot.gcs, one_gc))},
       {"cpu", part("sampleCount", snapshot.cpu.total().samples, "topMethods",
                    methods.array(snapshot.top_methods()))},
       {"exceptions",
        part("count", snapshot.exceptions.total(), "exceptions", throws.array(snapshot.exceptions.listed()))},
       {"events", part("totalCount", snapshot.census.total(), "byType", event_count_columns().array(counts))},
       {"cpuBasis", basis_json(snapshot.cpu_basis)},
       {"sampler", sampler_json(snapshot.cpu_basis)}},
      {{"topMethods", methods.keys()},
       {"gcEvents", keys_of(gc_json({}, {}))},
       {"exceptions", throws.keys()},
       {"byType", event_count_columns().keys()}});
}

void print_snapshot(TextWriter text, const Snapshot& snapshot) {
  text.heading(fmt::format("Snapshot at {:.1f}ms (window: {:.1f} - {:.1f}ms)", round_to(snapshot.at_ms, 1),
                           round_to(snapshot.window.from_ms, 1), round_to(snapshot.window.to_ms, 1)));
  if (!snapshot.gcs.empty()) text.line("  GC: {} event(s)", snapshot.gcs.size());
  for (const Gc* const gc : snapshot.gcs) {
    text.line("    Gen{} at {:.1f}ms, pause {:.2f}ms", gc->generation, round_to(gc->start_ms, 3),
              round_to(gc->pause_ms(), 3));
  }
  if (!snapshot.cpu.total().is_zero()) text.line("  CPU: {} samples", snapshot.cpu.total().samples);
  const std::vector<FrameTotals> methods = snapshot.top_methods();
  const auto name_of = [&](const FrameTotals& row) -> const FrameName& {
    return snapshot.cpu.frame(row.frame).name;
  };
  const std::vector<std::string> names = fit_names(text, methods, name_of, text.room_after(11));
  for (size_t row = 0; row < methods.size(); ++row)
    text.line("    {:.1f}% {}", snapshot.percent(methods[row]), names[row]);
  if (snapshot.exceptions.total() > 0) text.line("  Exceptions: {}", snapshot.exceptions.total());
  if (snapshot.census.total() > 0) text.line("  Events: {} total", snapshot.census.total());
  if (!snapshot.cpu.total().is_zero()) print_basis(text, snapshot.cpu_basis);
}

class SnapshotCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "snapshot",
            .summary = "What was going on around one moment",
            .description =
                "Shows the GCs that paused the process then, the running methods, the exceptions and the "
                "events. It prints JSON unless you give --format text. For snapshots of the heap, see "
                "`heap`.",
            .examples = {"snapshot trace.nettrace --at 0.3s",
                         "snapshot trace.nettrace --at 300 --window 10 --format text"},
            .topic = &topics::everything,
            .formats = {Format::json, Format::text},
            .tables = {"topMethods", "gcEvents", "exceptions", "byType"},
            .takes_window = false};
  }

  void declare(Options& options) override {
    options.time("--at", at_ms_, "The moment: milliseconds into the trace, or as in 1.5s").is_required = true;
    options.time("--window", radius_ms_, "How far to look before it and after it");
  }

  Outcome run(Session& session) override {
    Trace& trace = session.trace();
    const Window window{std::max(0.0, at_ms_ - radius_ms_), at_ms_ + radius_ms_};
    Dispatcher events(window);
    const ProcessTable processes(events);
    const GcLog gcs(events);
    CallSites sites(events);
    CpuSamples samples(events, sites, trace.header(), {}, SampleDetail::cpu_stacks);
    const Exceptions exceptions(events, sites, {.listed = snapshot_exceptions});
    const EventCensus census(events);
    const double duration_ms = trace.read(events).duration_ms;

    const Snapshot snapshot{
        at_ms_,     window, processes,      gcs.pausing_in_window(), samples.profile(ThreadStates::running),
        exceptions, census, samples.basis()};
    if (census.total() == 0 && snapshot.gcs.empty()) {
      session.messages().hint(fmt::format(
          "none in this window or filter; the whole trace runs from 0 to {:.1f} ms", duration_ms));
    }
    if (session.format() != Format::text) {
      session.print(snapshot_document(snapshot));
    } else {
      print_snapshot(session.text(), snapshot);
    }
    return Outcome::answered();
  }

 private:
  double at_ms_ = 0;
  double radius_ms_ = 100;
};

}  // namespace

std::unique_ptr<Command> make_snapshot() {
  return std::make_unique<SnapshotCommand>();
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/heap/heap_subject.h"

#include <fmt/format.h>

#include "pvanalyze/analysis/gc/gc_subject.h"
#include "pvanalyze/analysis/heap/heap_growth.h"
#include "pvanalyze/analysis/heap/snapshots.h"
#include "pvanalyze/schema/clr/heap_events.h"

namespace pvanalyze {
namespace {

NextStep take_two_snapshots(ProcessId process) {
  return {
      "collect",
      fmt::format("{} && sleep 30 && pvanalyze collect {} && pvanalyze heap after.nettrace --base "
                  "before.nettrace",
                  snapshot_options(process, "before.nettrace"), snapshot_options(process, "after.nettrace")),
      NextStep::Reads::no_trace};
}

std::string heap_growth_evidence(const HeapGrowth& growth) {
  return fmt::format(
      "The heap after each GC rose from {} to {} in {:.1f} s, over {}{}. {} Two snapshots show what grows.",
      decimal_size(growth.from_bytes), decimal_size(growth.to_bytes), growth.duration_ms / 1000,
      counted(growth.gc_count, "GC"), growth.stopped_with_load ? ", until the load stopped" : "",
      growth.survived_full_gc ? "A full GC did not free it."
                              : "No full GC ran late in that time, so some may be garbage.");
}

struct HeapPart final : SurveyPart {
  explicit HeapPart(Survey& survey)
      : gcs(survey.join<GcPart>()), snapshots(survey.events(), HeapSnapshots::Detail::totals) {}

  void finish(const Survey& /*survey*/) override { snapshots.finish(); }

  void add_to_digest(const Survey& survey, Digest& digest) const override {
    const std::vector<HeapTotals>& totals = snapshots.totals();
    if (!totals.empty()) {
      const HeapTotals& last = totals.back();
      digest.figures.push_back(
          {"Live Heap", decimal_size(static_cast<double>(last.bytes)),
           fmt::format("{}{} in the snapshot at {:.1f} ms", last.is_whole ? "" : "or more; ",
                       counted(last.objects, "object"), last.time_ms)});
    }

    const double end_ms = std::min(survey.window().to_ms, survey.pass().duration_ms);
    const std::optional<HeapGrowth> growth = find_heap_growth(gcs.gcs, end_ms);
    if (!growth) return;
    digest.findings.push_back({"heapGrowth", "The heap keeps growing", heap_growth_evidence(*growth),
                               totals.size() > 1 ? NextStep{"heap"} : take_two_snapshots(growth->process),
                               std::nullopt});
  }

  // A lower bound could pass a gate that the true size fails, so an incomplete snapshot gives nothing.
  std::optional<double> live_bytes() const {
    OrderedMap<ProcessId, const HeapTotals*> latest;
    for (const HeapTotals& totals : snapshots.totals()) latest[totals.process] = &totals;
    std::optional<double> bytes;
    for (const auto& [process, totals] : latest) {
      if (!totals->is_whole) return std::nullopt;
      bytes = bytes.value_or(0) + static_cast<double>(totals->bytes);
    }
    return bytes;
  }

  const GcPart& gcs;
  HeapSnapshots snapshots;
};

}  // namespace

// The keywords: GC, types, heap dump, collect now, and type names.
constinit const Topic topics::heap{
    "heap", "heap snapshot event", "Microsoft-Windows-DotNETRuntime:0x1980001:5",
    "Attach to the running process; `pvanalyze collect -p PID --profile heap` stops by itself.",
    is_any_of<clr::HeapObjects>};

Subject heap_subject() {
  return {.topic = &topics::heap,
          .commands = {"heap"},
          .profiles = {"heap"},
          .join = join_survey<HeapPart>,
          .metrics = {{"heap.live", "bytes of the objects in the last heap snapshot", Unit::bytes, false,
                       [](const Survey& s) { return s.part<HeapPart>().live_bytes(); }}},
          .is_rare = true};
}

std::string snapshot_options(ProcessId process, std::string_view file) {
  return fmt::format("-p {} --profile heap -o {}", number_of(process), file);
}

}  // namespace pvanalyze

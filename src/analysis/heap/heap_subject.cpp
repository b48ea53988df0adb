#include "pvanalyze/analysis/heap/heap_subject.h"

#include <fmt/format.h>

#include "pvanalyze/schema/clr/heap_events.h"
#include "pvanalyze/schema/finished/heap.h"

namespace pvanalyze {
namespace {

// A lower bound could pass a gate that the true size fails, so an incomplete snapshot gives nothing.
std::optional<double> live_bytes(const Survey& survey) {
  OrderedMap<ProcessId, const HeapTotals*> latest;
  for (const HeapTotals& totals : survey.part<HeapPart>().snapshots.totals())
    latest[totals.process] = &totals;
  std::optional<double> bytes;
  for (const auto& [process, totals] : latest) {
    if (!totals->is_whole) return std::nullopt;
    bytes = bytes.value_or(0) + static_cast<double>(totals->bytes);
  }
  return bytes;
}

}  // namespace

// The keywords: GC, types, heap dump, collect now, and type names.
constinit const Topic topics::heap{
    "heap",
    "heap snapshot event",
    "Microsoft-Windows-DotNETRuntime:0x1980001:5",
    "Attach to the running process; `pvanalyze collect -p PID --profile heap` stops by itself.",
    is_any_of<clr::HeapObjects, finished::Heap>,
    "PerfView HeapSnapshot PID",
    "",
    RuntimeFeature::heap_snapshots};

void HeapPart::finish(const Survey& /*survey*/) {
  snapshots.finish();
}

void HeapPart::add_to_digest(const Survey& /*survey*/, Digest& digest) const {
  const std::vector<HeapTotals>& totals = snapshots.totals();
  if (!totals.empty()) {
    const HeapTotals& last = totals.back();
    digest.figures.push_back(
        {"Live Heap", decimal_size(static_cast<double>(last.bytes)),
         fmt::format("{}{} in the snapshot at {:.1f} ms", last.is_whole ? "" : "or more; ",
                     counted(last.objects, "object"), last.time_ms)});
  }
}

Subject heap_subject() {
  return {.topic = &topics::heap,
          .commands = {"heap"},
          .profiles = {"heap"},
          .join = join_survey<HeapPart>,
          .metrics = {{"heap.live", "bytes of the objects in the last heap snapshot", Unit::bytes, false,
                       live_bytes}},
          .is_rare = true};
}

std::string snapshot_options(ProcessId process, std::string_view file) {
  const std::string id = process == no_process ? "PID" : std::to_string(number_of(process));
  return fmt::format("-p {} --profile heap -o {}", id, file);
}

}  // namespace pvanalyze

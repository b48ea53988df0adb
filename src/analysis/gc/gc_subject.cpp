#include "pvanalyze/analysis/gc/gc_subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "pvanalyze/analysis/gc/gc_charts.h"
#include "pvanalyze/analysis/gc/gc_details.h"
#include "pvanalyze/analysis/gc/gc_lane.h"
#include "pvanalyze/analysis/gc/gc_time_axis.h"
#include "pvanalyze/schema/clr/allocation_events.h"
#include "pvanalyze/schema/finished/gc.h"

namespace pvanalyze {
namespace {

bool is_datas_event(const EventType& type, const clr::Description& description) {
  return clr::GcDynamicEvent::matches(type) && description.symbol != "CommittedUsage";
}

std::optional<std::string> gc_mode(const Survey& survey) {
  const std::vector<GcSummary>& summaries = survey.part<GcPart>().summaries;
  const GcSummary* const gcs = summaries.empty() ? nullptr : summaries.data();
  if (!survey.runtime().has_gc_modes) return std::nullopt;
  if (survey.has_recorded(topics::datas)) return "server with DATAS";
  if (survey.runtime().has_server_gc ||
      (gcs != nullptr && (gcs->log->has_server_threads || gcs->max_heap_count > 1U)))
    return "server";
  if (!survey.header().traits.finished_kind.empty()) return std::nullopt;  // DATAS may keep to one heap.
  if (gcs != nullptr || survey.runtime().version) return "workstation";
  return std::nullopt;
}

std::string pauses_detail(const GcPart& part) {
  const std::string share = part.summaries.size() > 1 ? fmt::format(" in {} processes", part.summaries.size())
                                                      : fmt::format(", {:.1f}% of the time",
                                                                    part.summaries.front().pause_percent());
  std::string detail =
      fmt::format("{}{}, max {:.1f} ms", counted(part.gcs.size(), "GC"), share, part.pauses.max_ms);
  std::map<std::string_view, size_t> asked;
  for (const Gc* const gc : part.gcs) {
    if (const std::optional<std::string_view> asker = part.tools.asker_of(*gc)) ++asked[*asker];
  }
  for (const auto& [asker, count] : asked) detail += fmt::format("; {} asked for {}", asker, grouped(count));
  return detail;
}

// Like all figures of a summary, these cover all its processes.
void add_gc_figures(const GcPart& part, std::vector<Fact>& figures) {
  figures.push_back({"GC Pauses", fixed(part.pauses.total_ms, 1, " ms"), pauses_detail(part)});
  const GcSummary& largest = *std::max_element(
      part.summaries.begin(), part.summaries.end(),
      [](const GcSummary& a, const GcSummary& b) { return a.max_heap_size < b.max_heap_size; });
  if (!largest.max_heap_size) return;
  figures.push_back({"Max Heap Size", decimal_size(*largest.max_heap_size),
                     "heap count " + heap_count_text(largest) + part.in_process(largest)});
}

std::optional<double> count_gcs(const Survey& survey, bool (*test)(const Gc&)) {
  const std::vector<const Gc*>& gcs = survey.part<GcPart>().gcs;
  if (gcs.empty()) return std::nullopt;
  return static_cast<double>(
      std::count_if(gcs.begin(), gcs.end(), [test](const Gc* gc) { return test(*gc); }));
}

std::optional<double> count_induced(const Survey& survey) {
  const auto& part = survey.part<GcPart>();
  if (part.gcs.empty()) return std::nullopt;
  return static_cast<double>(part.induced_pauses().count);
}

template <double PauseStatistics::*Figure>
std::optional<double> pause_figure(const Survey& survey) {
  const PauseStatistics& pauses = survey.part<GcPart>().pauses;
  return pauses.count > 0 ? std::optional(pauses.*Figure) : std::nullopt;
}

std::optional<double> largest_heap(const Survey& survey) {
  std::optional<double> largest;
  for (const GcSummary& summary : survey.part<GcPart>().summaries)
    largest = std::max(largest, summary.max_heap_size);
  return largest;
}

std::vector<Metric> gc_metrics() {
  constexpr Unit ms = Unit::milliseconds;
  return {{"gc.count", "GCs", Unit::count, true,
           [](const Survey& s) { return count_gcs(s, [](const Gc& /*gc*/) { return true; }); }},
          {"gc.gen2", "gen2 GCs", Unit::count, true,
           [](const Survey& s) { return count_gcs(s, [](const Gc& gc) { return gc.generation == 2; }); }},
          {"gc.induced", "GCs that the program asked for", Unit::count, true, count_induced},
          {"gc.pause", "total GC pause", ms, true, pause_figure<&PauseStatistics::total_ms>},
          {"gc.pause.p50", "median GC pause", ms, false, pause_figure<&PauseStatistics::p50_ms>},
          {"gc.pause.p90", "90th percentile of GC pauses", ms, false, pause_figure<&PauseStatistics::p90_ms>},
          {"gc.pause.p99", "99th percentile of GC pauses", ms, false, pause_figure<&PauseStatistics::p99_ms>},
          {"gc.pause.max", "longest GC pause", ms, false, pause_figure<&PauseStatistics::max_ms>},
          {"gc.heap.max", "largest heap size", Unit::bytes, false, largest_heap}};
}

class GcTally final : public ProcessTally {
 public:
  GcTally(Dispatcher& events, const TraceHeader& /*header*/) : window_(events.window()), log_(events) {}

  void finish(const PassReport& report) override {
    for (const GcSummary& summary : summarize_gcs(log_, window_, report.duration_ms))
      pauses_[summary.log->process] = summary.pauses;
  }

  ProcessShare share_of(ProcessId process) override {
    const PauseStatistics& pauses = pauses_[process];
    if (pauses.count == 0) return {{std::nullopt, std::nullopt}};
    return {{static_cast<double>(pauses.count), pauses.total_ms},
            fmt::format("{} ({})", counted(pauses.count, "GC"), fixed(pauses.total_ms, 1, " ms"))};
  }

 private:
  Window window_;
  GcLog log_;
  HashMap<ProcessId, PauseStatistics> pauses_;
};

}  // namespace

constinit const Topic topics::gc{"GC",
                                 "GC",
                                 "Microsoft-Windows-DotNETRuntime:0x1:4",
                                 "",
                                 is_any_of<clr::GcStart, finished::Gc>,
                                 perfview_runtime_events,
                                 "",
                                 RuntimeFeature::gc_events};

constinit const Topic topics::datas{"DATAS",
                                    "DATAS event",
                                    "Microsoft-Windows-DotNETRuntime:0x1:4",
                                    "DATAS needs server GC, and on .NET 8 DOTNET_GCDynamicAdaptationMode=1.",
                                    is_datas_event,
                                    perfview_runtime_events,
                                    "",
                                    RuntimeFeature::datas};

void GcPart::finish(const Survey& survey) {
  summaries = summarize_gcs(log, survey.window(), survey.pass().duration_ms);
  gcs = log.starting_in_window();
  pauses = pause_statistics(gcs);
}

PauseStatistics GcPart::pauses_where(const std::function<bool(const Gc&)>& test) const {
  std::vector<const Gc*> chosen = gcs;
  std::erase_if(chosen, [&](const Gc* gc) { return !test(*gc) || tools.asker_of(*gc); });
  return pause_statistics(chosen);
}

PauseStatistics GcPart::induced_pauses() const {
  return pauses_where([](const Gc& gc) { return is_induced(gc.reason); });
}

std::string GcPart::in_process(const GcSummary& summary) const {
  return summaries.size() > 1 ? fmt::format(" in PID {}", number_of(summary.log->process)) : "";
}

void GcPart::add_to_digest(const Survey& survey, Digest& digest) const {
  digest.traits.push_back({"gcMode", "GC Mode", gc_mode(survey)});
  if (summaries.empty()) return;
  add_gc_figures(*this, digest.figures);
}

void GcPart::add_to_page(const Survey& survey, std::vector<PageSection>& sections) const {
  for (const GcSummary& summary : summaries) {
    std::string title = "Garbage collection";
    if (summaries.size() > 1) title += fmt::format(" in process {}", number_of(summary.log->process));
    sections.push_back({title, gc_charts(summary, survey.window().from_ms)});
  }
}

Subject gc_subject() {
  return {.topic = &topics::gc,
          .commands = {"gcstats"},
          .profiles = {"default", "gc", "gc-verbose", "requests"},
          .join = join_survey<GcPart>,
          .metrics = gc_metrics(),
          .lane = gc_lane(),
          .time_axis = gcs_on_time_axis,
          .process_columns = ProcessColumns{{{"gcCount", "GCs", Unit::count},
                                             {"gcPauseMs", "GC Pause ms", Unit::milliseconds}},
                                            make_tally<GcTally>},
          .signs = {{runtime_switch(0x1, 4)}, is_any_of<clr::SuspendBegin, clr::AllocationTick>}};
}

Subject datas_subject() {
  return {.topic = &topics::datas,
          .commands = {"datas"},
          .profiles = {"default", "gc", "gc-verbose"},
          .signs = {{runtime_switch(0x1, 4)}},
          .applies = [](const Survey& s) { return gc_mode(s) != "workstation"; }};
}

}  // namespace pvanalyze

#include "chrome_export.h"

#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "exports.h"
#include "pvanalyze/analysis/counters/counters.h"
#include "pvanalyze/analysis/gc/gc_log.h"
#include "pvanalyze/analysis/processes/processes.h"
#include "pvanalyze/analysis/requests/activity_tracker.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/export/chrome.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

// Its analyzers join the pass, and it writes what they found.
class ChromeExport {
 public:
  explicit ChromeExport(Dispatcher& events)
      : window_(events.window()),
        processes_(events),
        gcs_(events),
        counters_(events),
        tracker_(events, {}, [this](const Activity& activity) { keep(activity); }) {}

  void write(Session& session, Stacks& stacks) {
    tracker_.finish(stacks.trace_duration_ms);
    ChromeWriter chrome(session.out());
    add_gcs(chrome);
    add_requests(chrome, session.messages());
    add_counters(chrome);
    rank_by(stacks.tracks, &Track::weight);
    for (Track& track : stacks.tracks) {
      track.process = pid_of(static_cast<ProcessId>(track.process));
      chrome.add_thread(stacks.profile, track);
    }
    for (const auto& [process, pid] : pids_) chrome.name_process(pid, processes_[process].name);
    chrome.finish(remarks_for_file(session));
  }

 private:
  static constexpr size_t most_requests = 100'000;

  void keep(const Activity& activity) {
    if (!activity.duration_ms) return;
    const double end_ms = activity.start_ms + *activity.duration_ms;
    if (!window_.overlaps(activity.start_ms, end_ms)) return;
    Json details = Json::object();
    if (!activity.path.empty()) details["path"] = activity.path;
    if (activity.status) details["status"] = *activity.status;
    if (const std::optional<std::string> id = activity.id_text()) details["id"] = *id;
    if (activity.is_unfinished) details["unfinished"] = true;
    constexpr auto categories = std::to_array<std::string_view>({"request", "outgoing", "activity"});
    requests_.push_back(
        {categories.at(index_of(activity.kind)),
         {pid_of(activity.process), activity.name, activity.start_ms, end_ms, std::move(details)}});
    ++request_count_;
    if (requests_.size() == 2 * most_requests) keep_longest_requests();
  }

  void keep_longest_requests() {
    rank_by(requests_, [](const auto& request) { return request.second.end_ms - request.second.start_ms; });
    keep_top(requests_, most_requests);
  }

  void add_requests(ChromeWriter& chrome, Messages& messages) {
    if (request_count_ > most_requests) {
      keep_longest_requests();
      messages.note(
          fmt::format("only the {} longest of {} requests and activities are written; --from and --to give a "
                      "part in full",
                      grouped(most_requests), grouped(request_count_)));
    }
    sort_by(requests_, [](const auto& request) { return request.second.start_ms; });
    for (const auto& [category, request] : requests_) chrome.add_request(category, request);
  }

  void add_counters(ChromeWriter& chrome) {
    for (const CounterSeries& series : counters_.finish()) {
      const std::string name = fmt::format("{}/{}{}", series.source, series.name,
                                           series.tags.empty() ? "" : " [" + series.tags + "]");
      const std::string unit = series.unit.empty() ? "value" : series.unit;
      for (const CounterPoint& point : series.points) {
        if (point.value && std::isfinite(*point.value))
          chrome.add_counter(pid_of(series.process), name, point.time_ms, {{unit, *point.value}});
      }
    }
  }

  // A viewer knows a process by its number alone, so one that inherited its number gets another.
  int64_t pid_of(ProcessId process) {
    constexpr int64_t first_spare_pid = 1'000'000'000;
    const bool is_reused = number_of(process) != static_cast<int64_t>(process);
    const int64_t pid = is_reused ? first_spare_pid + static_cast<int64_t>(pids_.size()) : number_of(process);
    return pids_.try_emplace(process, pid).first->second;
  }

  void add_gcs(ChromeWriter& chrome) {
    for (const Gc* const gc : gcs_.pausing_in_window()) {
      const int64_t pid = pid_of(gc->process);
      const std::string name =
          fmt::format("{}Gen{} GC", gc->type == clr::GcType::background ? "Background " : "", gc->generation);
      for (const Pause& pause : gc->pauses)
        chrome.add_pause({pid, name, pause.start_ms, pause.end_ms, gc_columns().object(gc)});
      // A background GC's size is that at its end, long after its start.
      if (gc->size_after() && !gc->overlapped)
        chrome.add_counter(pid, "Heap size after GC", gc->start_ms,
                           {{"MB", rounded(to_mb(gc->size_after()), 2)}});
    }
  }

  Window window_;
  ProcessTable processes_;
  GcLog gcs_;
  Counters counters_;
  ActivityTracker tracker_;
  std::vector<std::pair<std::string_view, ChromeWriter::Interval>> requests_;  // each with its category
  size_t request_count_ = 0;
  std::map<ProcessId, int64_t> pids_;
};

}  // namespace

Stacks export_chrome(Session& session, const StackQuery& query, Grouping grouping) {
  if (!query.weighs_samples())
    throw UsageError(
        "--format chrome has a time axis, so it needs --stack-source cpu, threadtime or waiting");
  Dispatcher events(session.window());
  ChromeExport chrome(events);
  Stacks stacks = query.run(session, events, grouping, true);
  thin_with_note(session, stacks);
  chrome.write(session, stacks);
  return stacks;
}

}  // namespace pvanalyze

#include "chrome_export.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "exports.h"
#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/analysis/processes/processes.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/export/chrome.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

// The subjects' analyzers join the pass, and it writes what they found.
class ChromeExport final : TimeAxis {
 public:
  explicit ChromeExport(Dispatcher& events) : processes_(events) {
    for (const Subject* const subject : all_subjects()) {
      if (subject->time_axis != nullptr) analyzers_.push_back(subject->time_axis(events));
    }
  }

  void write(Session& session, Stacks& stacks) {
    chrome_.emplace(session.out());
    for (const std::unique_ptr<TimeAxisAnalyzer>& analyzer : analyzers_)
      analyzer->draw(*this, stacks.trace_duration_ms);
    rank_by(stacks.tracks, &Track::weight);
    for (Track& track : stacks.tracks) {
      track.process = pid_of(static_cast<ProcessId>(track.process));
      chrome_->add_thread(stacks.profile, track);
    }
    for (const auto& [process, pid] : pids_) chrome_->name_process(pid, processes_[process].name);
    chrome_->finish(remarks_for_file(session));
  }

 private:
  void add_pause(const Interval& pause) override { chrome_->add_pause(converted(pause)); }

  void add_activity(std::string_view category, const Interval& activity) override {
    chrome_->add_request(category, converted(activity));
  }

  void add_point(ProcessId process, std::string_view curve, double time_ms, const Member& value) override {
    chrome_->add_counter(pid_of(process), curve, time_ms, {{std::string(value.key), member_json(value)}});
  }

  ChromeWriter::Interval converted(const Interval& interval) {
    Json details = Json::object();
    for (const Member& member : interval.details) details[std::string(member.key)] = member_json(member);
    return {pid_of(interval.process), interval.name, interval.start_ms, interval.end_ms, std::move(details)};
  }

  // A viewer knows a process by its number alone, so one that inherited its number gets another.
  int64_t pid_of(ProcessId process) {
    constexpr int64_t first_spare_pid = 1'000'000'000;
    const bool is_reused = number_of(process) != static_cast<int64_t>(process);
    const int64_t pid = is_reused ? first_spare_pid + static_cast<int64_t>(pids_.size()) : number_of(process);
    return pids_.try_emplace(process, pid).first->second;
  }

  ProcessTable processes_;
  std::vector<std::unique_ptr<TimeAxisAnalyzer>> analyzers_;
  std::optional<ChromeWriter> chrome_;  // while it writes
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

#include "pvanalyze/analysis/requests/requests_time_axis.h"

#include <fmt/format.h>

#include <utility>

#include "pvanalyze/analysis/requests/activity_tracker.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

class RequestsOnTimeAxis final : public TimeAxisAnalyzer {
 public:
  explicit RequestsOnTimeAxis(Dispatcher& events)
      : window_(events.window()),
        remarks_(events.remarks()),
        tracker_(events, {}, [this](const Activity& activity) { keep(activity); }) {}

  void draw(TimeAxis& axis, double duration_ms) override {
    tracker_.finish(duration_ms);
    if (count_ > most_kept) {
      keep_longest();
      remarks_.note(
          fmt::format("only the {} longest of {} requests and activities are written; --from and --to give a "
                      "part in full",
                      grouped(most_kept), grouped(count_)));
    }
    sort_by(kept_, [](const auto& one) { return one.second.start_ms; });
    for (const auto& [category, interval] : kept_) axis.add_activity(category, interval);
  }

 private:
  static constexpr size_t most_kept = 100'000;

  void keep(const Activity& activity) {
    if (!activity.duration_ms || activity.has_borrowed_end) return;
    const double end_ms = activity.start_ms + *activity.duration_ms;
    if (!window_.overlaps(activity.start_ms, end_ms)) return;
    std::vector<Member> details;
    if (!activity.path.empty()) details.push_back({"path", std::optional(activity.path)});
    if (activity.status) details.push_back({"status", static_cast<uint64_t>(*activity.status)});
    if (const std::optional<std::string> id = activity.id_text()) details.push_back({"id", id});
    if (activity.is_unfinished) details.push_back({"unfinished", true});
    if (activity.has_failed()) details.push_back({"failed", true});
    for (const auto& [key, value] : activity.attributes) details.push_back({key, std::optional(value)});
    kept_.push_back({info_of(activity.kind).category,
                     {activity.process, activity.name, activity.start_ms, end_ms, std::move(details)}});
    ++count_;
    if (kept_.size() == 2 * most_kept) keep_longest();
  }

  void keep_longest() {
    rank_by(kept_, [](const auto& one) { return one.second.end_ms - one.second.start_ms; });
    keep_top(kept_, most_kept);
  }

  Window window_;
  const Remarks& remarks_;
  ActivityTracker tracker_;
  std::vector<std::pair<std::string_view, TimeAxis::Interval>> kept_;  // each with its category
  size_t count_ = 0;
};

}  // namespace

std::unique_ptr<TimeAxisAnalyzer> requests_on_time_axis(Dispatcher& events) {
  return make_time_axis<RequestsOnTimeAxis>(events);
}

}  // namespace pvanalyze

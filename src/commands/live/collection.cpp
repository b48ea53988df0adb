#include "collection.h"

#include <utility>

#include "pvanalyze/base/units.h"

namespace pvanalyze {

Collection::Collection(record::Recorder& recorder, std::function<record::RecordingProgress()> progress,
                       Attachment& attachment, const Console& console)
    : recorder_(recorder), progress_(std::move(progress)), attachment_(attachment), status_(console) {}

void Collection::run(const StopRules& rules, record::LiveEvents& live, Messages& messages) {
  if (!rules.empty()) {
    Dispatcher events;
    for (const auto& rule : rules) rule->subscribe(events, live.header());
    live.read(events, [&] { return advance(rules); });
  }
  while (advance(rules)) {
  }
  Remarks remarks;
  remarks.send_to([&messages](const Warning& remark) {
    if (remark.code.empty()) return messages.note(remark.message);
    messages.warn(remark);
  });
  for (const auto& rule : rules) rule->conclude(remarks);
}

bool Collection::advance(const StopRules& rules) {
  const record::RecordingProgress progress = progress_();
  for (const auto& rule : rules) {
    if (rule->should_stop(progress)) recorder_.stop();
  }
  if (attachment_.should_stop()) recorder_.stop();
  if (attachment_.should_abandon()) recorder_.abandon();
  recorder_.advance();
  if (status_.is_due()) {
    const int64_t seconds = progress.elapsed.count() / 1000;
    status_.show({fmt::format(
        "{}:{:02}  {}{}", seconds / 60, seconds % 60, decimal_size(static_cast<double>(progress.bytes)),
        recorder_.is_stopping() ? "  finishing; Ctrl+C again gives up the methods' names" : "")});
  }
  return !recorder_.ending();
}

}  // namespace pvanalyze

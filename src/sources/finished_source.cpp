#include "pvanalyze/sources/finished_source.h"

#include <map>

#include "pvanalyze/base/numbers.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/trace/event_feed.h"

namespace pvanalyze {
namespace {

class FinishedSource final : public EventSource {
 public:
  explicit FinishedSource(FinishedFile file) : file_(std::move(file)) {
    file_.header.clock.ticks_per_second = 1000 * ticks_per_ms;
    sort_by(file_.entries, &FinishedFile::Entry::time_ms);
  }

  const TraceHeader& header() const override { return file_.header; }

  PassReport read(Dispatcher& dispatcher, const ReadOptions& /*options*/) const override {
    const EventFeed feed(dispatcher);
    feed.set_traits(header().traits);
    for (const Warning& remark : file_.remarks) dispatcher.remarks().warn(remark.code, remark.message);
    std::map<std::string_view, const EventType*> types;
    for (const FinishedFile::Entry& entry : file_.entries) {
      const EventType*& type = types[entry.name];
      if (type == nullptr) {
        type = &feed.define(
            {.provider = std::string(finished::provider_name), .id = 1, .name = std::string(entry.name)});
      }
      const EventContext context{.finished = entry.result.get()};
      feed.dispatch({.type = type,
                     .ticks = ticks_at(entry.time_ms),
                     .time_ms = entry.time_ms,
                     .process = header().process.value_or(no_process),
                     .thread = no_thread,
                     .context = &context});
    }
    return {ticks_at(file_.duration_ms), file_.duration_ms, file_.damage};
  }

 private:
  static constexpr int64_t ticks_per_ms = 1000;

  static Ticks ticks_at(double time_ms) { return round_to_integer(time_ms * ticks_per_ms); }

  FinishedFile file_;
};

}  // namespace

std::unique_ptr<EventSource> source_of(FinishedFile file, std::string_view kind) {
  file.header.traits.finished_kind = kind;
  return std::make_unique<FinishedSource>(std::move(file));
}

}  // namespace pvanalyze

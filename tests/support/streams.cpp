#include "support/streams.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/trace/event_feed.h"

namespace pvanalyze::test {
namespace {

class SteppingStream final : public ByteStream {
 public:
  SteppingStream(Buffer bytes, size_t step, bool pauses)
      : bytes_(std::move(bytes)), rest_(bytes_), step_(step), pauses_(pauses) {}

  size_t read(std::span<uint8_t> buffer) override {
    const size_t count = std::min({buffer.size(), step_, rest_.size()});
    std::copy_n(rest_.begin(), count, buffer.begin());
    rest_ = rest_.subspan(count);
    is_ready_ = !pauses_;
    return count;
  }

  bool wait(std::chrono::milliseconds /*patience*/) override { return std::exchange(is_ready_, true); }

 private:
  Buffer bytes_;
  Bytes rest_;
  size_t step_;
  bool pauses_;
  bool is_ready_ = true;
};

class OverwritingSource final : public EventSource {
 public:
  explicit OverwritingSource(std::unique_ptr<EventSource> source) : source_(std::move(source)) {}

  const TraceHeader& header() const override { return source_->header(); }

  PassReport read(Dispatcher& dispatcher, const ReadOptions& options) const override {
    const EventFeed feed(dispatcher);
    feed.set_traits(header().traits);
    Buffer payload;
    EventContext context;
    Dispatcher inner;
    inner.subscribe([&](const EventType& original) {
      const EventType& type = feed.define(original);
      const Interest interest = feed.interest(type);
      const auto pass_on = [&, type = &type](Event event) {
        const std::span<const uint64_t> addresses = inner.stacks().addresses(event.stack);
        const Bytes stack(reinterpret_cast<const uint8_t*>(addresses.data()), addresses.size_bytes());
        payload.assign(event.payload.begin(), event.payload.end());
        context = *event.context;
        event.type = type;
        event.payload = payload;
        event.context = &context;
        event.stack = feed.stacks().intern(stack, sizeof(uint64_t));
        feed.dispatch(event);
        std::fill(payload.begin(), payload.end(), 0xDD);
        context = {};
      };
      const Delivery delivery = std::max(interest.delivery, Delivery::each);
      return Dispatcher::Subscription{pass_on, {delivery, Scope::whole_trace, interest.context}};
    });
    PassReport report = source_->read(inner, options);
    report.damage.short_payloads = feed.short_payloads();
    return report;
  }

 private:
  std::unique_ptr<EventSource> source_;
};

}  // namespace

std::unique_ptr<ByteStream> stream_of(Buffer bytes, size_t step, bool pauses) {
  return std::make_unique<SteppingStream>(std::move(bytes), step, pauses);
}

std::unique_ptr<EventSource> overwriting(std::unique_ptr<EventSource> source) {
  return std::make_unique<OverwritingSource>(std::move(source));
}

}  // namespace pvanalyze::test

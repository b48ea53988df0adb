// Those who only count and those who want each event hear of the same events.
#include <map>
#include <stdexcept>
#include <thread>

#include "pvanalyze/sources/nettrace/reader.h"
#include "pvanalyze/trace/dispatcher.h"
#include "support/check.h"
#include "support/streams.h"

namespace pvanalyze::test {
namespace {

constexpr uint32_t busy_event_count = 30'000;

// Three threads take turns, so each block has runs that overlap. One type is defined late.
Buffer trace_of_busy_threads(Version version) {
  TraceBuilder trace({.version = version});
  std::vector<TypeId> types{trace.define({"App", 1, 0, "One"}), trace.define({"App", 2, 0, "Two"})};
  for (uint32_t first = 0; first < busy_event_count; first += 300) {
    if (first == busy_event_count / 2) types.push_back(trace.define({"App", 3, 0, "Three"}));
    for (uint32_t thread = 0; thread < 3; ++thread) {
      for (uint32_t number = first + thread; number < first + 300; number += 3) {
        EventSpec event{.type = types[number % 7 % types.size()],
                        .ms = number / 100.0,
                        .thread = thread + 1,
                        .payload = Payload().u32(number).zeros(60),
                        .sorted = number == first};
        event.activity.bytes[0] = static_cast<uint8_t>(number);
        trace.add(event);
      }
    }
    trace.end_block();
  }
  return trace.finish();
}

PassReport read_into(Dispatcher& events, const Buffer& file, size_t threads, bool as_stream = false) {
  input::Input input =
      as_stream ? input::Input(stream_of(file, 50'000)) : input::Input(std::make_shared<MemoryStorage>(file));
  return nettrace::open(std::move(input))->read(events, {threads});
}

void subscribe_to_all(Dispatcher& events, const Dispatcher::Handler& handler, Interest interest) {
  events.subscribe([=](const EventType& /*type*/) { return Dispatcher::Subscription{handler, interest}; });
}

}  // namespace

TEST_CASE("counts are right on each side of a border, also where others want each event", "[dispatcher]") {
  const Buffer file = trace_of_busy_threads(GENERATE(Version::v4, Version::v6));
  const Ticks border = TraceSpec().start_ticks + 100'005'000;  // between the events 10,000 and 10,001
  using Totals = std::map<std::pair<uint32_t, bool>, uint64_t>;
  Totals counted;
  Totals singly;
  uint64_t calls = 0;
  Dispatcher events;
  events.add_count_border(border);
  subscribe_to_all(events,
                   [&](const Event& event) {
                     counted[{event.type->id, event.ticks < border}] += event.count;
                     ++calls;
                   },
                   {Delivery::counted});
  subscribe_to_all(events,
                   [&](const Event& event) {
                     singly[{event.type->id, event.ticks < border}] += event.count;
                   },
                   {Delivery::each});
  read_into(events, file, 1);

  CHECK(counted == singly);
  CHECK(counted[{1, true}] + counted[{2, true}] == 10'001);
  CHECK(calls < busy_event_count / 20);
}

TEST_CASE("an analyzer gets every event in order on the reader's thread", "[threads]") {
  const Buffer file = trace_of_busy_threads(GENERATE(Version::v4, Version::v6));
  const size_t threads = GENERATE(1U, 8U);
  const bool as_stream = GENERATE(false, true);
  uint32_t next = 0;
  uint32_t wrong = 0;
  const std::thread::id reader = std::this_thread::get_id();
  const auto check = [&](const Event& event) {
    const bool is_right = ByteReader(event.payload).u32() == next && event.process == ProcessId{100} &&
                          index_of(event.thread) == next % 3 + 1 &&
                          event.context->activity.bytes[0] == next % 256;
    if (!is_right || std::this_thread::get_id() != reader) ++wrong;
    ++next;
  };
  Dispatcher events;
  subscribe_to_all(events, check, {.delivery = Delivery::each, .context = true});
  read_into(events, file, threads, as_stream);

  CHECK(next == busy_event_count);
  CHECK(wrong == 0);
}

TEST_CASE("what an analyzer throws reaches whoever reads the trace", "[threads]") {
  const auto refuse = [](const Event& event) {
    if (event.time_ms > 50) throw std::runtime_error("too late");
  };
  Dispatcher events;
  subscribe_to_all(events, refuse, {Delivery::each});
  CHECK_THROWS_WITH(read_into(events, trace_of_busy_threads(Version::v4), GENERATE(1U, 2U)), "too late");
}

}  // namespace pvanalyze::test

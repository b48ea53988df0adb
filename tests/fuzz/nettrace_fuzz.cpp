// The nettrace parser must tell the same story from a stream as from a mapping, and the payloads must decode
// by the layouts that the trace gives. The first byte is the size of the stream's parts.
//
// For speed, only an input whose bytes add up to a multiple of 16 is read as a stream too, as the seeds are,
// and only the first event of each type is decoded.
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

#include "mixed_interest.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/schema/libraries/counter_events.h"
#include "pvanalyze/sources/nettrace/reader.h"
#include "pvanalyze/trace/dispatcher.h"
#include "pvanalyze/trace/value_text.h"
#include "support/streams.h"

namespace {

using namespace pvanalyze;

// A hash of all that the source gives, or 0 if it refuses the input.
size_t digest_of(input::Input input, size_t size, bool decodes) {
  size_t digest = 1;
  Dispatcher events;
  PayloadDecoder decoder;
  std::string text;
  std::vector<bool> is_decoded;
  const auto take = [&](const Event& event) {
    digest = hash_of(digest, event.type->id, event.ticks, event.thread, event.stack, event.count,
                     event.context->activity.hash(), Hash()(as_chars(event.payload)));
    if (is_decoded[event.type->index]) return;
    is_decoded[event.type->index] = true;
    decoder.decode(event.type->fields, event.payload);
    text.clear();
    for (const Value& value : decoder.values()) append_value(text, value, ValueStyle::whole);
  };
  events.subscribe([&](const EventType& type) {
    is_decoded.push_back(!decodes);
    return Dispatcher::Subscription{take, test::mixed_interest(type, size)};
  });
  events.on<libraries::CounterValue>([](const Event& /*event*/, const libraries::CounterValue& /*value*/) {});
  try {
    const Damage damage = nettrace::open(std::move(input))->read(events, {}).damage;
    return hash_of(digest, damage.truncated, damage.second_trace, damage.lost_events, damage.damaged_blocks,
                   damage.undefined_events);
  } catch (const InputError&) {
    return 0;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const test::Buffer trace(data + 1, data + size);
  const size_t mapped = digest_of(input::Input(std::make_shared<MemoryStorage>(trace)), size, true);
  if (std::accumulate(data, data + size, 0U) % 16 != 0) return 0;
  const size_t streamed = digest_of(input::Input(test::stream_of(trace, size_t{1} + data[0])), size, false);
  if (mapped != streamed) std::abort();
  return 0;
}

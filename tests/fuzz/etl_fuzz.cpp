// Reads bytes in memory as an ETL file, with the events' stacks and fields, and requires time order.
#include <cstdlib>

#include "mixed_interest.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/sources/etl/reader.h"
#include "pvanalyze/trace/dispatcher.h"
#include "pvanalyze/trace/value_text.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pvanalyze;
  Dispatcher events;
  PayloadDecoder decoder;
  std::string text;
  Ticks last = earliest_ticks;
  const auto examine = [&](const Event& event) {
    if (event.ticks < last) std::abort();
    last = event.ticks;
    decoder.decode(event.type->fields, event.payload);
    text.clear();
    for (const Value& value : decoder.values()) append_value(text, value, ValueStyle::whole);
  };
  events.subscribe([&](const EventType& type) {
    return Dispatcher::Subscription{examine, test::mixed_interest(type, size)};
  });
  try {
    etl::open({std::make_shared<MemoryStorage>(std::vector(data, data + size))})->read(events, {});
  } catch (const InputError&) {
    return 0;  // A refusal is a sound answer.
  }
  return 0;
}

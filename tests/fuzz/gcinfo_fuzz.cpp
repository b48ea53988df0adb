// Reads bytes in memory as a .gcinfo file of any kind, and requires GCs in time order, with pauses that can
// be.
#include <cmath>
#include <cstdlib>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/schema/finished/gc.h"
#include "pvanalyze/sources/gcinfo/reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pvanalyze;
  Dispatcher events;
  double last_ms = 0;
  finished::on<finished::Gc>(events, [&last_ms](const Event& event, const finished::Gc& gc) {
    const double pause_ms = gc.pause_ms.value_or(0);
    if (event.time_ms < last_ms || pause_ms < 0 || !std::isfinite(pause_ms) || gc.generation > 2)
      std::abort();
    last_ms = event.time_ms;
  });
  try {
    gcinfo::open(input::Input(std::make_shared<MemoryStorage>(std::vector(data, data + size))))
        ->read(events, {});
  } catch (const InputError&) {
    return 0;  // A refusal is a sound answer.
  }
  return 0;
}

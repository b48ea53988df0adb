// Reads bytes in memory as a .gcdump file, and requires that every number in its graph is that of an object.
#include <algorithm>
#include <cstdlib>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/schema/finished/heap.h"
#include "pvanalyze/sources/gcdump/reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pvanalyze;
  Dispatcher events;
  finished::on<finished::Heap>(events, [](const Event& /*event*/, const finished::Heap& heap) {
    size_t count = 0;
    size_t needed = 0;
    heap.for_each_object([&](const finished::Heap::Object& object) {
      if (object.type >= heap.type_names.size()) std::abort();
      for (const size_t target : object.targets) needed = std::max(needed, target + 1);
      ++count;
    });
    for (const finished::Heap::Root& root : heap.roots) needed = std::max(needed, size_t{root.object} + 1);
    if (needed > count) std::abort();
  });
  try {
    gcdump::open(input::Input(std::make_shared<MemoryStorage>(std::vector(data, data + size))))
        ->read(events, {});
  } catch (const InputError&) {
    return 0;  // A refusal is a sound answer.
  }
  return 0;
}

// What all analyzers have in common. One subscribes to a dispatcher when it is made, and is asked for its
// results after the pass. It never prints.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pvanalyze/base/numbers.h"
#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze {

// The dispatcher holds on to an analyzer's address, so it can be neither copied nor moved.
class Analyzer {
 public:
  Analyzer() = default;
  Analyzer(const Analyzer&) = delete;
  Analyzer& operator=(const Analyzer&) = delete;

 protected:
  ~Analyzer() = default;

  static constexpr Interest whole_trace{Delivery::each, Scope::whole_trace};
};

// Divides a stretch of time into equal parts. By default there is one.
struct Buckets {
  double from_ms = 0;
  double size_ms = 0;
  uint32_t count = 1;

  double start_ms(size_t bucket) const { return from_ms + static_cast<double>(bucket) * size_ms; }

  uint32_t of(double time_ms) const {
    if (size_ms <= 0) return 0;
    const double place = (time_ms - from_ms) / size_ms;
    return place > 0 ? static_cast<uint32_t>(std::min<double>(place, count - 1)) : 0;
  }
};

}  // namespace pvanalyze

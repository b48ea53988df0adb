// A source takes other paths for events that are only counted, or not wanted at all. So that the targets
// reach those too, an input's size chooses what is asked of each type.
#pragma once

#include <cstddef>

#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze::test {

inline Interest mixed_interest(const EventType& type, size_t input_size) {
  if (input_size % 2 == 0) return {.delivery = Delivery::with_stack, .context = true};
  const size_t choice = input_size / 2 + type.id;
  return {.delivery = static_cast<Delivery>(choice % 4), .context = choice % 7 == 0};
}

}  // namespace pvanalyze::test

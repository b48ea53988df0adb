// The EventPipe formats: nettrace 4 to 6, and netperf 3. One parser reads a mapped file and any stream.
#pragma once

#include <memory>
#include <utility>

#include "pvanalyze/sources/input/input.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze::nettrace {

inline constexpr size_t signature_bytes = 12;
bool is_nettrace(Bytes start);
bool is_netperf(Bytes start);

// Waits for the header, and throws InputError if that is unreadable or of another version. Damage after it
// is only counted.
std::unique_ptr<EventSource> open(input::Input input);

inline std::unique_ptr<EventSource> open(std::unique_ptr<Storage> storage) {
  return open(input::Input(std::move(storage)));
}

// A source for one pass, which delivers events as their blocks arrive.
inline std::unique_ptr<EventSource> open(std::unique_ptr<ByteStream> stream) {
  return open(input::Input(std::move(stream)));
}

}  // namespace pvanalyze::nettrace

// Reads bytes as the JIT's output, whole and in two pieces, and the names in it as patterns.
#include <cstdlib>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/listings/jit/jit_names.h"
#include "pvanalyze/listings/jit/jit_output.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pvanalyze;
  const std::string_view output = as_chars({data, size});
  const jit::Listings listings = jit::read_output(output);
  jit::OutputReader reader;
  size_t count = reader.read(output.substr(0, size / 2)).size();
  count += reader.read(output.substr(size / 2)).size();
  if (count + reader.finish().size() != listings.size()) std::abort();

  for (const jit::Listing& listing : listings) {
    if (listing.code_bytes && listing.state != jit::Listing::State::whole) std::abort();
    for (const std::string& line : listing.lines) jit::without_addresses(line);
    try {
      const MethodPattern pattern(listing.name);
      pattern.fit({.name = jit::read_method_name(listing.name)});
      jit::filter_for({pattern});
    } catch (const UsageError&) {
      // It is no name.
    }
  }
  return 0;
}

// The providers that a session turns on, in the syntax of dotnet-trace.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pvanalyze::record {

struct Provider {
  std::string name;
  uint64_t keywords = ~uint64_t{0};
  uint32_t level = 5;
  std::string arguments;

  bool operator==(const Provider&) const = default;
};

// One that is there already gets the keywords and arguments of both, and the higher level.
void add_provider(std::vector<Provider>& providers, const Provider& added);

// Adds those of "NAME[:KEYWORDS[:LEVEL[:ARGUMENTS]]],...". Throws UsageError.
void add_providers(std::vector<Provider>& providers, std::string_view list);

}  // namespace pvanalyze::record

// The XML file that tells the Windows Performance Recorder, wpr.exe, what to record.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/record/eventpipe/providers.h"

namespace pvanalyze::record::wpr {

struct Plan {
  // As for EventPipe. The runtime's sampler stands for the kernel's samples, context switches and I/O.
  std::vector<Provider> providers;
  std::optional<uint64_t> ring_bytes;  // without it, all events go to a file

  bool has_samples() const;
};

// A profile cannot give a provider arguments, so one that has them is left out.
inline bool can_record(const Provider& provider) {
  return provider.arguments.empty();
}

inline constexpr std::string_view profile_name = "pvanalyze.Verbose";

std::string profile_xml(const Plan& plan);

}  // namespace pvanalyze::record::wpr

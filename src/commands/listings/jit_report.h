// What `asm` prints of the JIT's listings, as text and as JSON.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/commands/framework/session.h"
#include "pvanalyze/listings/jit/tier_difference.h"
#include "sections.h"

namespace pvanalyze {

struct JitResult {
  jit::Listings listings;
  std::vector<jit::TierDifference> differences;
  std::optional<std::string> runtime_version;
  std::vector<Warning> warnings;

  void warn(Messages& messages, Warning warning);

  // Of listings that are mixed, cut or from a Debug build.
  void remark_on_listings(Messages& messages);
};

Section section_of(const jit::Listing& listing);
Sections sections_of(const JitResult& result);
Json jit_json(const JitResult& result);

}  // namespace pvanalyze

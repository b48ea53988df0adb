#include "jit_report.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/base/units.h"
#include "pvanalyze/listings/jit/jit_names.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

using ListingState = jit::Listing::State;

std::string joined_lines(const TextLines& lines) {
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string size_or_fault_of(const jit::Listing& listing) {
  if (listing.state == ListingState::mixed) return "; NOT WHOLE: these lines are mixed with other output";
  if (listing.state == ListingState::cut) return "; NOT WHOLE: the output ends inside this listing";
  return fmt::format("; {} of code",
                     listing.code_bytes ? counted(*listing.code_bytes, "byte") : "an unknown size");
}

Json jit_listing_json(const jit::Listing& listing) {
  return {{"name", listing.name},
          {"displayName", jit::read_method_name(listing.name).display()},
          {"tier", or_null(listing.tier)},
          {"codeBytes", or_null(listing.code_bytes)},
          {"whole", listing.state == ListingState::whole},
          {"text", joined_lines(listing.lines)}};
}

Json tier_difference_json(const jit::TierDifference& difference) {
  return {{"name", difference.name},
          {"tier0Bytes", difference.first_bytes},
          {"optimizedBytes", difference.optimized_bytes},
          {"text", joined_lines(difference.lines)}};
}

}  // namespace

void JitResult::warn(Messages& messages, Warning warning) {
  messages.warn(warning);
  warnings.push_back(std::move(warning));
}

void JitResult::remark_on_listings(Messages& messages) {
  const auto count = [this](ListingState state) {
    return static_cast<uint64_t>(
        std::count_if(listings.begin(), listings.end(),
                      [state](const jit::Listing& listing) { return listing.state == state; }));
  };
  if (const uint64_t mixed = count(ListingState::mixed)) {
    warn(messages, {"mixedListings",
                    fmt::format("other output, as of a thread that compiled at the same time, is mixed "
                                "into {}; narrow --method, or give asm the assembly",
                                counted(mixed, "listing"))});
  }
  if (count(ListingState::cut) > 0)
    warn(messages, {"truncated", "the JIT's output ends inside a listing, so later ones may be missing"});
  if (std::any_of(listings.begin(), listings.end(), std::mem_fn(&jit::Listing::is_debuggable)))
    messages.note("this is a Debug build, which the JIT never optimizes; build with -c Release");
}

Section section_of(const jit::Listing& listing) {
  Section section{listing.tier ? fmt::format("{} ({})", listing.name, *listing.tier) : listing.name,
                  listing.lines};
  section.lines.insert(section.lines.begin(), size_or_fault_of(listing));
  return section;
}

// The tiers share few lines, so their sizes come first.
Sections sections_of(const JitResult& result) {
  Sections sections;
  if (!result.differences.empty()) {
    TextLines& sizes = sections.emplace_back(Section{"Bytes of code", {"  Tier 0  Optimized  Method"}}).lines;
    for (const jit::TierDifference& difference : result.differences)
      sizes.push_back(fmt::format("{:>8}{:>11}  {}", difference.first_bytes, difference.optimized_bytes,
                                  difference.name));
  }
  for (const jit::Listing& listing : result.listings) sections.push_back(section_of(listing));
  for (const jit::TierDifference& difference : result.differences)
    sections.push_back({difference.name + " from tier 0 (-) to optimized (+)", difference.lines});
  return sections;
}

Json jit_json(const JitResult& result) {
  return {{"runtimeVersion", or_null(result.runtime_version)},
          {"listings", array_of(result.listings, jit_listing_json)},
          {"differences", array_of(result.differences, tier_difference_json)},
          {"warnings", array_of(result.warnings, warning_json)}};
}

}  // namespace pvanalyze

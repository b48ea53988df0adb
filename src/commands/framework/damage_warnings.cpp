#include "damage_warnings.h"

#include <fmt/ranges.h>

#include <optional>
#include <string>

#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

std::optional<Warning> second_trace_warning(const Damage& damage) {
  if (!damage.second_trace) return std::nullopt;
  return Warning{"secondTrace",
                 "a second trace follows in the same file, and was not read; keep each in a file of its own"};
}

// A damaged archive truncates the trace too, and only the cause is named.
std::optional<Warning> early_end_warning(const Damage& damage) {
  if (damage.corrupt_archive) {
    return Warning{"corruptArchive",
                   "the archive's compressed data is corrupt; the result covers what comes before the fault, "
                   "and the last of that may be wrong. Get a new copy"};
  }
  if (damage.cut_archive) {
    return Warning{"truncated",
                   "the gzip file is cut short, as by a copy that broke off, so the trace is truncated; the "
                   "result covers its whole blocks"};
  }
  if (!damage.truncated) return std::nullopt;
  return Warning{"truncated",
                 "the trace is truncated, as when its process is killed; the result covers its whole blocks"};
}

std::optional<Warning> lost_events_warning(const Damage& damage, const SourceTraits& traits) {
  std::vector<std::string> losses;
  if (damage.lost_events > 0) losses.push_back(counted(damage.lost_events, "event"));
  if (damage.lost_buffers > 0) losses.push_back(counted(damage.lost_buffers, "buffer") + " of events");
  if (losses.empty()) return std::nullopt;
  return Warning{
      "lostEvents",
      fmt::format("{} lost {} while recording, so totals may be low; record fewer providers, or raise {}",
                  traits.recorder, fmt::join(losses, " and "), traits.buffer_option)};
}

std::optional<Warning> damaged_blocks_warning(const Damage& damage) {
  std::vector<std::string> skipped;
  if (damage.damaged_blocks > 0) skipped.push_back(counted(damage.damaged_blocks, "damaged block"));
  if (damage.undefined_events > 0)
    skipped.push_back(counted(damage.undefined_events, "event") + " whose definition is damaged or missing");
  if (skipped.empty()) return std::nullopt;
  return Warning{"damagedBlocks",
                 fmt::format("skipped {}; the rest of the trace was used", fmt::join(skipped, " and "))};
}

std::optional<Warning> short_payloads_warning(const Damage& damage) {
  if (damage.short_payloads == 0) return std::nullopt;
  return Warning{"shortPayloads", fmt::format("the payload was too short to decode in {}",
                                              counted(damage.short_payloads, "event"))};
}

}  // namespace

std::vector<Warning> damage_warnings(const Damage& damage, const SourceTraits& traits) {
  std::vector<Warning> warnings;
  for (const std::optional<Warning>& warning :
       {second_trace_warning(damage), early_end_warning(damage), lost_events_warning(damage, traits),
        damaged_blocks_warning(damage), short_payloads_warning(damage)}) {
    if (warning) warnings.push_back(*warning);
  }
  return warnings;
}

}  // namespace pvanalyze

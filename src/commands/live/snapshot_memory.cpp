#include "snapshot_memory.h"

#include <algorithm>

#include "attachment.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/memory_room.h"
#include "pvanalyze/base/process_usage.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/record/eventpipe/side_session.h"
#include "pvanalyze/schema/clr/catalog.h"

namespace pvanalyze {
namespace {

// A heap of tiny objects, the worst kind, took a little over half of the process's own memory again.
double memory_for_snapshot(double private_bytes) {
  constexpr double for_the_session = 32e6;
  constexpr double most_for_the_heap = 2e9;
  return for_the_session + std::min(0.75 * private_bytes, most_for_the_heap);
}

constexpr double buffer_share_of_room = 0.75;

}  // namespace

bool takes_snapshot(const record::SessionRequest& session) {
  constexpr uint64_t keywords = record::force_gc_keyword | 0x100000;  // and the heap's objects
  return std::any_of(session.providers.begin(), session.providers.end(),
                     [](const record::Provider& provider) {
                       return equals_ignoring_case(provider.name, clr::name_of(clr::Provider::runtime)) &&
                              (provider.keywords & keywords) == keywords;
                     });
}

void fit_snapshot_to_memory(record::SessionRequest& session, const record::Target& target,
                            SnapshotChoices choices, const Console& console) {
  if (choices.is_forced && choices.has_own_buffer_size) return;
  const std::optional<system::ProcessUsage> usage =
      target.is_local ? system::usage_of(target.id) : std::nullopt;
  const std::vector<system::MemoryRoom> rooms =
      usage ? system::memory_rooms_of(target.id) : std::vector<system::MemoryRoom>();
  if (rooms.empty()) {
    if (!choices.has_own_buffer_size) session.buffer_mb = record::SessionRequest().buffer_mb;
    return note_now(
        console,
        fmt::format("the process's free memory cannot be seen from here; the snapshot may take up to {} MiB "
                    "of it, which --buffersize sets",
                    session.buffer_mb));
  }
  const system::MemoryRoom& tightest = *std::min_element(
      rooms.begin(), rooms.end(), [](const auto& a, const auto& b) { return a.free_bytes < b.free_bytes; });
  const auto free_bytes = static_cast<double>(tightest.free_bytes);
  const auto own_bytes = static_cast<double>(usage->private_bytes);
  if (free_bytes < memory_for_snapshot(own_bytes) && !choices.is_forced) {
    throw InputError(
        fmt::format("a heap snapshot of {}, which uses {}, may take {} more memory, and {} of {} leaves {}. "
                    "'collect --force' takes it all the same",
                    target.label(), decimal_size(own_bytes), decimal_size(memory_for_snapshot(own_bytes)),
                    tightest.limit_name, decimal_size(static_cast<double>(tightest.limit_bytes)),
                    decimal_size(free_bytes)));
  }
  session.buffer_mb = static_cast<uint32_t>(
      std::clamp<double>(buffer_share_of_room * free_bytes / 0x1p20, 1, session.buffer_mb));
}

}  // namespace pvanalyze

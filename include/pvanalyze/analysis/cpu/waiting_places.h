// Tells a process's running samples from its waiting ones.
//
// The sampler records both alike, and its mark cannot decide: several runtimes call busy threads external,
// and the same sleeping call is marked now external and now managed. So samples are judged together by their
// place: the innermost address, along with what the names in the stack say.
#pragma once

#include <vector>

#include "pvanalyze/analysis/cpu/sample_group.h"
#include "pvanalyze/analysis/cpu/sample_log.h"
#include "pvanalyze/analysis/cpu/stack_signs.h"
#include "pvanalyze/analysis/cpu/thread_readings.h"

namespace pvanalyze {

// By site, its place among those of its process. A site is of one process, so all can share the list.
using PlaceNumbers = std::vector<uint32_t>;

class WaitingPlaces {
 public:
  // Finds the places that wait by their names, or for a lock.
  WaitingPlaces(const SampledProcess& process, CallSites& sites, WaitSigns& signs, PlaceNumbers& numbers);

  // For a trace with the kernel's readings: adds the places at which they show that threads slept.
  void find_sleeps(const ProcessReadings& readings);

  // For one without: parks the places at which threads stayed for long, outside managed code.
  void park_long_stays(const CallSites& sites);
  void unpark();

  SampleState state_of(const SampleRun& run) const {
    const Place& place = place_of(run.site);
    const bool is_external = !run.traits.is_managed;
    if (place.waits) return SampleState::waiting;
    if (place.is_parked) return SampleState::parked;
    if (place.sign == WaitSign::nameless && is_external && run.traits.is_still) return still_and_nameless_;
    return is_external && run.traits.is_stuck && place.may_wait() ? SampleState::stuck : SampleState::running;
  }

  bool is_at_poll(SiteId site) const { return place_of(site).sign == WaitSign::polls; }

 private:
  struct Place {
    WaitSign sign{};
    uint64_t samples = 0;
    bool was_external = false;
    bool waits = false;
    bool is_parked = false;

    // A poll is a call into the runtime, so it is external too.
    bool may_wait() const { return was_external && sign != WaitSign::polls; }
  };

  // What the readings say of a place.
  struct Evidence {
    uint64_t idle_samples = 0;
    uint64_t seen_asleep = 0;
    uint64_t seen_runnable = 0;
  };

  uint32_t index_at(SiteId site) const { return numbers_[index_of(site)]; }
  const Place& place_of(SiteId site) const { return places_[index_at(site)]; }
  void count_idle(const SampledThread& thread, const std::vector<ThreadUse>& changes,
                  const ProcessReadings& readings, std::vector<Evidence>& evidence) const;
  void count_votes(const SampledThread& thread, const std::vector<ThreadUse>& changes,
                   const ProcessReadings& readings, std::vector<Evidence>& evidence) const;

  const SampledProcess& process_;
  std::vector<Place> places_;
  SampleState still_and_nameless_ = SampleState::waiting;  // without names, a short stay has to do
  const PlaceNumbers& numbers_;
};

}  // namespace pvanalyze

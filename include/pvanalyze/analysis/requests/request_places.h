// Ties rows of activities to the application's code. Use it only after the pass.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/requests/activity_rows.h"
#include "pvanalyze/analysis/requests/time_splitter.h"
#include "pvanalyze/analysis/stacks/profile_builder.h"

namespace pvanalyze {

struct PlaceShare {
  FrameName place;
  double percent = 0;  // of the row's time
};

// The place that has most of the row's time.
std::optional<PlaceShare> main_place(const ActivityRow& row, AwaitPlaces& places);
std::optional<FrameName> place_of(const ActivityRow& row, AwaitPlaces& places);

// The stacks in which threads spent that time, in ms. Each of the kernel's samples stands for `sample_ms`.
std::vector<OriginWeight> thread_time_stacks(const TimeUse& use, const TimeEvidence& evidence,
                                             ProcessId process, double sample_ms);

}  // namespace pvanalyze

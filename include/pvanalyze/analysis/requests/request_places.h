// Where in the application's code the activities of a row were begun. Use it only after the pass.
#pragma once

#include <optional>

#include "pvanalyze/analysis/requests/activity_rows.h"

namespace pvanalyze {

struct PlaceShare {
  FrameName place;
  double percent = 0;  // of the row's time
};

// The place that has most of the row's time.
std::optional<PlaceShare> main_place(const ActivityRow& row, AwaitPlaces& places);
std::optional<FrameName> place_of(const ActivityRow& row, AwaitPlaces& places);

}  // namespace pvanalyze

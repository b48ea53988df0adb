// What an activity is called, and which events make one.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "pvanalyze/analysis/requests/activity.h"
#include "pvanalyze/analysis/requests/start_texts.h"

namespace pvanalyze {

// Sets the name of a request that has its path and status, from the best that is known of its route.
void name_request(Activity& request, std::string_view method, const std::optional<std::string>& route_values,
                  const std::optional<std::string>& logged_route);

void name_call(Activity& call, const StartText& text);

// The Start or the Stop of an activity that is neither a request nor a call.
struct PairedEvent {
  std::string name;  // "Provider/Name"
  bool is_start = false;
  bool is_listed = false;  // false for the plumbing of requests and calls
};

std::optional<PairedEvent> as_paired_event(const EventType& type);

}  // namespace pvanalyze

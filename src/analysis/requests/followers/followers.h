// The followers, and what they share. Each subscribes to its events when it is made.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "pvanalyze/analysis/requests/activity_tracker.h"
#include "pvanalyze/schema/libraries/diagnostic_events.h"

namespace pvanalyze {

std::unique_ptr<ActivityFollower> follow_requests(Dispatcher& events, ActivityLedger& ledger);
std::unique_ptr<ActivityFollower> follow_calls(Dispatcher& events, ActivityLedger& ledger);
std::unique_ptr<ActivityFollower> follow_databases(Dispatcher& events, ActivityLedger& ledger);
std::unique_ptr<ActivityFollower> follow_spans(Dispatcher& events, ActivityLedger& ledger);
std::unique_ptr<ActivityFollower> follow_event_pairs(Dispatcher& events, ActivityLedger& ledger);

// The sources of diagnostic events that tell of requests and calls.
inline constexpr std::string_view aspnet_source = "Microsoft.AspNetCore";
inline constexpr std::string_view http_span_source = "System.Net.Http";
inline constexpr std::string_view http_listener_source = "HttpHandlerDiagnosticListener";
inline constexpr std::string_view grpc_span_source = "Grpc.Net.Client";

// Whether the follower of databases takes that diagnostic event or span.
bool tells_of_database(const libraries::DiagnosticEvent& event);

// Nothing if the event lacks that argument.
std::optional<Token> token_in(const Event& event, const libraries::DiagnosticEvent& diagnostic,
                              EventPair pair, std::string_view key);

// Several layers of a library may each write a start for one activity, one right after the other on one
// thread. This makes one activity of them.
class LayeredStarts {
 public:
  LayeredStarts(ActivityLedger& ledger, ActivityKind kind) : ledger_(ledger), kind_(kind) {}

  // The activity that an outer layer has just begun, or else a new one, which has no path yet.
  const OpenActivityPtr& start(const Event& event, EventPair pair, const std::optional<Token>& token = {});

 private:
  struct Latest {
    OpenActivityPtr opened;
    EventPair pair{};
  };

  ActivityLedger& ledger_;
  ActivityKind kind_;
  HashMap<ThreadKey, Latest> latest_;
};

}  // namespace pvanalyze

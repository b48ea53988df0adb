// The spans of any ActivitySource, and the activities that a filter makes of other diagnostic events. Only a
// span's end is used: it has the duration, and its start does not always pair with it.
#include <array>

#include "followers.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

// A span's other tags are the application's own, and may hold anything.
constexpr auto shown_span_tags = std::to_array<std::string_view>(
    {"server.address", "db.system.name", "db.namespace", "messaging.system", "rpc.method", "error.type"});

bool is_followed_elsewhere(const libraries::DiagnosticEvent& told) {
  return told.source.equals(aspnet_source) || told.source.equals(http_span_source) ||
         told.source.equals(http_listener_source) || told.source.equals(grpc_span_source) ||
         tells_of_database(told);
}

// "Source/Name". Many a name repeats its source.
std::string span_name(const libraries::DiagnosticEvent& told) {
  constexpr size_t longest_name = 300;
  const std::string source = told.source.str();
  std::string name = told.name.str();
  if (name.starts_with(source + '.')) name.erase(0, source.size() + 1);
  return std::string(first_units(source.empty() ? name : source + '/' + name, longest_name));
}

class SpanFollower final : public ActivityFollower {
 public:
  SpanFollower(Dispatcher& events, ActivityLedger& ledger) : ledger_(ledger) {
    using Role = libraries::DiagnosticEvent::Role;
    events.on<libraries::DiagnosticEvent>(
        [this](const Event& event, const libraries::DiagnosticEvent& told) {
          if (told.role == Role::plain || is_followed_elsewhere(told)) return;
          if (told.role == Role::span_end) return end_span(event, told);
          if (event.context->activity.is_zero()) return;
          if (told.role == Role::start) {
            ledger_.start(event, ActivityKind::other, EventPair::listener_other)->activity.name =
                span_name(told);
          } else if (const OpenActivityPtr opened = ledger_.guess_stopped(event, EventPair::listener_other)) {
            ledger_.stop(opened, event);
          }
        },
        all_with_ids);
  }

 private:
  void end_span(const Event& event, const libraries::DiagnosticEvent& told) {
    const std::optional<double> duration_ms = told.span_duration_ms();
    if (!duration_ms) return;
    const OpenActivityPtr span = ledger_.add_ended(event, ActivityKind::other, *duration_ms);
    Activity& activity = span->activity;
    activity.name = span_name(told);
    activity.threw = told.argument("Status") == "Error";
    // The awaits that it came back from last say nothing of where it began.
    activity.where = {};
    const std::string tags = told.argument("Tags").value_or("");
    for (const std::string_view key : shown_span_tags) {
      // What follows a bracket may be one of the application's own tags.
      if (const std::optional<std::string_view> value = libraries::tag_in(tags, key))
        activity.attributes.set(key, value->substr(0, value->find("],[")));
    }
    ledger_.report(span);
  }

  ActivityLedger& ledger_;
};

}  // namespace

std::unique_ptr<ActivityFollower> follow_spans(Dispatcher& events, ActivityLedger& ledger) {
  return std::make_unique<SpanFollower>(events, ledger);
}

}  // namespace pvanalyze

// The Start and Stop events of any other EventSource. Mostly both have the same activity id. But if the start
// is written in an async method that returns before the stop, as in Npgsql, the stop has the id of their
// parent.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "followers.h"

namespace pvanalyze {
namespace {

// Other followers know these, or their pairs are only the plumbing of requests and calls.
constexpr std::array providers_without_activities{libraries::tasks_provider,
                                                  libraries::metrics_provider,
                                                  libraries::hosting_provider,
                                                  libraries::kestrel_provider,
                                                  libraries::http_provider,
                                                  libraries::logging_provider,
                                                  libraries::diagnostic_source_provider};

constexpr size_t most_parents_remembered = 100'000;

class PairFollower final : public ActivityFollower {
 public:
  PairFollower(Dispatcher& events, ActivityLedger& ledger) : ledger_(ledger) {
    if (ledger.options().other_activities)
      events.subscribe([this](const EventType& type) { return follow(type); });
  }

  void add_to(ActivityEvidence& evidence) const override {
    evidence.has_unpaired = evidence.has_unpaired || lacks_ids_;
  }

 private:
  struct Pair {
    std::string name;  // "Provider/Name"
    EventPair number{};
    bool pairs_by_id = false;
    // Until that is known: the open ones, by the serial number of their parent.
    HashMap<uint64_t, std::deque<OpenActivityPtr>> siblings;
  };

  std::optional<Dispatcher::Subscription> follow(const EventType& type) {
    // The runtime's and the kernel's own Start and Stop events only carry the id of the activity around them.
    const clr::Description description = clr::describe(type);
    const auto& others = providers_without_activities;
    if (description.is_built_in || type.provider.starts_with("Microsoft-Windows-") ||
        std::find(others.begin(), others.end(), type.provider) != others.end()) {
      return std::nullopt;
    }
    const bool is_start = description.name.ends_with("/Start");
    if (!is_start && !description.name.ends_with("/Stop")) return std::nullopt;
    const std::string name =
        fmt::format("{}/{}", type.provider, description.name.substr(0, description.name.rfind('/')));
    Pair& pair = pairs_[name];
    if (pair.name.empty())
      pair = {name, static_cast<EventPair>(index_of(EventPair::first_other) + pairs_.size())};
    return Dispatcher::Subscription{
        [this, &pair, is_start](const Event& event) { is_start ? start(event, pair) : stop(event, pair); },
        all_with_ids};
  }

  static uint64_t serial_of(const OpenActivityPtr& parent) { return parent ? parent->serial : 0; }

  void start(const Event& event, Pair& pair) {
    if (event.context->activity.is_zero()) {
      lacks_ids_ = true;
      return;
    }
    const OpenActivityPtr opened = ledger_.start(event, ActivityKind::other, pair.number);
    opened->activity.name = pair.name;
    if (pair.pairs_by_id) return;
    if (pair.siblings.size() == most_parents_remembered) pair.siblings.clear();
    std::deque<OpenActivityPtr>& siblings = pair.siblings[serial_of(opened->parent)];
    if (siblings.size() == most_parents_remembered) siblings.pop_front();
    siblings.push_back(opened);
  }

  void stop(const Event& event, Pair& pair) {
    if (const OpenActivityPtr opened = ledger_.guess_stopped(event, pair.number)) {
      if (!std::exchange(pair.pairs_by_id, true)) pair.siblings.clear();
      return ledger_.stop(opened, event);
    }
    const auto found =
        pair.siblings.find(serial_of(ledger_.open().nearest(event.process, event.context->activity)));
    if (found == pair.siblings.end()) return;
    std::deque<OpenActivityPtr>& siblings = found.value();
    const OpenActivityPtr first = siblings.front();
    // The earlier ones have been marked before.
    for (auto one = siblings.rbegin(); siblings.size() > 1 && one != siblings.rend(); ++one) {
      if (std::exchange((*one)->activity.has_borrowed_end, true)) break;
    }
    siblings.pop_front();
    if (siblings.empty()) pair.siblings.erase(found);
    ledger_.stop(first, event);
  }

  ActivityLedger& ledger_;
  OrderedMap<std::string, Pair> pairs_;
  bool lacks_ids_ = false;
};

}  // namespace

std::unique_ptr<ActivityFollower> follow_event_pairs(Dispatcher& events, ActivityLedger& ledger) {
  return std::make_unique<PairFollower>(events, ledger);
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/stacks/call_sites.h"

#include <algorithm>

namespace pvanalyze {
namespace {

constexpr SiteId no_site_yet{UINT32_MAX};

}  // namespace

inline CallSites::Circumstances CallSites::circumstances_of(const Event& event) {
  if (runtime_events_.size() <= event.type->index) runtime_events_.resize(event.type->index + size_t{1});
  std::optional<bool>& is_of_runtime = runtime_events_[event.type->index];
  // Only a native stack depends on what kind of event it is of.
  if (!is_of_runtime) is_of_runtime = reader_.has_event_writers() && is_runtime_event(*event.type);
  const bool is_selected =
      selections_.empty() ||
      std::all_of(selections_.begin(), selections_.end(), [&event](const auto& test) { return test(event); });
  return {event.process, code_.epoch(), *is_of_runtime, is_selected};
}

Origin CallSites::origin_of(const Event& event) {
  const Circumstances now = circumstances_of(event);
  if (latest_.size() <= index_of(event.stack)) latest_.resize(index_of(event.stack) + 1, no_site_yet);
  SiteId& latest = latest_[index_of(event.stack)];
  if (latest == no_site_yet || circumstances_[sites_[index_of(latest)].circumstances] != now) [[unlikely]] {
    latest = other_site(latest, now, event);
  }
  return {event.thread_key(), latest};
}

SiteId CallSites::other_site(SiteId latest, const Circumstances& now, const Event& event) {
  const auto key_for = [&event](uint32_t circumstances) {
    return uint64_t{circumstances} << 32 | index_of(event.stack);
  };
  if (latest != no_site_yet) {
    // The epoch only rises, so a site of an earlier one is never wanted again.
    const uint32_t before = sites_[index_of(latest)].circumstances;
    if (circumstances_[before].epoch == now.epoch) earlier_.try_emplace(key_for(before), latest);
  }
  const uint32_t number = circumstances_.intern(now);
  if (const auto known = earlier_.find(key_for(number)); known != earlier_.end()) return known->second;
  sites_.push_back({event.stack, number, event.time_ms});
  return static_cast<SiteId>(sites_.size() - 1);
}

SiteId CallSites::labelled(std::string_view name) {
  return static_cast<SiteId>(sites_.size() + labels_.intern(code_.label(name)));
}

const std::vector<Location>& CallSites::locations(SiteId site) {
  if (index_of(site) >= sites_.size()) {
    locations_ = {{0, labels_[static_cast<uint32_t>(index_of(site) - sites_.size())]}};
    return locations_;
  }
  const auto& [stack, number, first_time_ms] = sites_[index_of(site)];
  const Circumstances& circumstances = circumstances_[number];
  return reader_.read(
      {circumstances.process, stacks_.addresses(stack), first_time_ms, circumstances.is_of_runtime_event});
}

const std::vector<FunctionId>& CallSites::methods(SiteId site) {
  methods_.clear();
  for (const Location& location : locations(site)) methods_.push_back(location.function);
  return methods_;
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/stacks/call_sites.h"

#include <algorithm>

namespace pvanalyze {

StackCause CallSites::cause_of(const EventType& type) {
  if (causes_.size() <= type.index) causes_.resize(type.index + size_t{1});
  std::optional<StackCause>& known = causes_[type.index];
  if (!known) known = reader_.telling_cause_of(type);
  return *known;
}

bool CallSites::passes_selections(const Event& event) const {
  return std::all_of(selections_.begin(), selections_.end(),
                     [&event](const auto& test) { return test(event); });
}

Origin CallSites::origin_of(const Event& event, SampleMarks marks) {
  const Circumstances now{event.process, code_.epoch(), cause_of(*event.type), marks,
                          selections_.empty() || passes_selections(event)};
  if (now != now_) [[unlikely]] {
    now_ = now;
    number_of_now_ = circumstances_.intern(now_);
  }
  if (latest_.size() <= index_of(event.stack)) latest_.resize(index_of(event.stack) + 1);
  LatestSite& latest = latest_[index_of(event.stack)];
  if (latest.circumstances != number_of_now_) [[unlikely]] {
    latest = {other_site(latest, event), number_of_now_};
  }
  return {event.thread_key(), latest.site};
}

[[gnu::noinline]] SiteId CallSites::other_site(LatestSite latest, const Event& event) {
  const auto key_for = [&event](uint32_t circumstances) {
    return uint64_t{circumstances} << 32 | index_of(event.stack);
  };
  // The epoch only rises, so a site of an earlier one is never wanted again.
  if (latest.circumstances != LatestSite::none_yet &&
      circumstances_[latest.circumstances].epoch == now_.epoch) {
    earlier_.try_emplace(key_for(latest.circumstances), latest.site);
  }
  if (const auto known = earlier_.find(key_for(number_of_now_)); known != earlier_.end())
    return known->second;
  sites_.push_back({event.stack, number_of_now_, event.time_ms});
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
  return reader_.read({circumstances.process, stacks_.addresses(stack), first_time_ms, circumstances.cause,
                       circumstances.marks});
}

const std::vector<FunctionId>& CallSites::methods(SiteId site) {
  methods_.clear();
  for (const Location& location : locations(site)) methods_.push_back(location.function);
  return methods_;
}

}  // namespace pvanalyze

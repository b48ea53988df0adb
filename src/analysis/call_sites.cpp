#include "pvanalyze/analysis/call_sites.h"

namespace pvanalyze {

Origin CallSites::origin_of(const Event& event) {
  const SiteId site = sites_.intern(Site{event.process, event.stack, code_.epoch()});
  if (index_of(site) == first_times_ms_.size()) first_times_ms_.push_back(event.time_ms);
  return {event.thread_key(), site};
}

const std::vector<MethodId>& CallSites::methods(SiteId site) {
  const Site& where = sites_[site];
  code_.resolve(where.process, stacks_.addresses(where.stack), first_times_ms_[index_of(site)], methods_);
  return methods_;
}

}  // namespace pvanalyze

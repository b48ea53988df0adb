#include "pvanalyze/analysis/cpu/site_sums.h"

#include "pvanalyze/base/prefetch.h"

namespace pvanalyze {

inline SiteSums::LatestSum& SiteSums::latest_sum_of(const Key& key) {
  const size_t place = 2 * index_of(key.origin.site) + (key.is_wait ? 1 : 0);
  if (latest_sums_.size() <= place) latest_sums_.resize(place + 1);
  return latest_sums_[place];
}

void SiteSums::add_gathered() {
  for (const auto& [key, amount] : gathered_) prefetch(latest_sum_of(key).sum);
  for (const auto& [key, amount] : gathered_) {
    const ThreadId thread = key.origin.thread.thread;
    LatestSum& latest = latest_sum_of(key);
    if (latest.sum == nullptr || latest.thread != thread || latest.bucket != key.bucket)
      latest = {&sums_[key], thread, key.bucket};
    *latest.sum += {amount, 1};
  }
  gathered_.clear();
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/cpu/sample_groups.h"

#include <array>

namespace pvanalyze {

SampleGroups::SampleGroups(const std::function<void(const StretchVisitor&)>& replay) {
  // Threads come one after another, so a stretch can only belong to the latest group of its site and state.
  std::vector<std::array<uint32_t, sample_state_count>> latest;  // by site; its place, counted from 1
  replay([&](const SampleStretch& stretch) {
    const SampleGroup& samples = stretch.samples;
    if (stretch.ends_ms.empty()) return append(samples);  // Without times it is a whole group already.
    const size_t site = index_of(samples.origin.site);
    if (latest.size() <= site) latest.resize(site + 1);
    uint32_t& place = latest[site][index_of(samples.state)];
    Packed* const group = place > 0 ? &packed_[place - 1] : nullptr;
    if (group != nullptr && threads_[group->thread] == samples.origin.thread) {
      group->weight += samples.weight;
      group->cpu_ms += samples.cpu_ms;
    } else {
      append(samples);
      place = static_cast<uint32_t>(packed_.size());
    }
  });
}

void SampleGroups::append(const SampleGroup& group) {
  static_assert(sample_state_count <= 4);
  if (threads_.empty() || threads_.back() != group.origin.thread) threads_.push_back(group.origin.thread);
  packed_.push_back({group.weight, group.cpu_ms, group.origin.site,
                     static_cast<uint32_t>(threads_.size() - 1) & 0x3FFFFFFFU,
                     static_cast<uint32_t>(group.state) & 3U});
}

}  // namespace pvanalyze

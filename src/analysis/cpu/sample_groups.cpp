#include "pvanalyze/analysis/cpu/sample_groups.h"

#include <array>

namespace pvanalyze {

SampleGroups::SampleGroups(const std::function<void(const StretchVisitor&)>& replay) {
  // Threads come one after another, so a stretch can only belong to the latest group of its site and state,
  // and only if that is of the present thread.
  std::vector<std::array<uint32_t, sample_state_count>> latest;  // by site; its place, counted from 1
  replay([&](const SampleStretch& stretch) {
    const SampleGroup& samples = stretch.samples;
    if (stretch.ends_ms.empty()) return append(samples);  // Without times it is a whole group already.
    const size_t site = index_of(samples.origin.site);
    if (latest.size() <= site) latest.resize(site + 1);
    uint32_t& place = latest[site][index_of(samples.state)];
    if (is_of_last_run(samples) && place > runs_.back().begin) {
      Packed& group = packed_[place - 1];
      group.amount += samples.weight.amount;
      group.cpu_ms += samples.cpu_ms;
      group.samples += static_cast<uint32_t>(samples.weight.samples);
    } else {
      append(samples);
      place = static_cast<uint32_t>(packed_.size());
    }
  });
}

bool SampleGroups::is_of_last_run(const SampleGroup& group) const {
  return !runs_.empty() && runs_.back().thread == group.origin.thread;
}

void SampleGroups::append(const SampleGroup& group) {
  static_assert(sample_state_count <= 4);
  if (!is_of_last_run(group)) runs_.push_back({group.origin.thread, packed_.size()});
  packed_.push_back({group.weight.amount, group.cpu_ms, static_cast<uint32_t>(group.weight.samples),
                     static_cast<uint32_t>(group.origin.site) & 0x3FFFFFFFU,
                     static_cast<uint32_t>(group.state) & 3U});
}

}  // namespace pvanalyze

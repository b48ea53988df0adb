// Rings that hold given records, and remember what they were told.
#pragma once

#include <utility>
#include <vector>

#include "pvanalyze/base/sample_rings.h"
#include "support/copier_rig.h"

namespace pvanalyze::test {

class FakeRings final : public SampleRings {
 public:
  explicit FakeRings(const std::vector<Buffer>& records = {}) {
    for (const Buffer& record : records) ring_.insert(ring_.end(), record.begin(), record.end());
  }

  void start() override { end_ = ring_.size(); }
  void stop() override {}
  void drain(const std::function<void(const RingContent&)>& visit) override {
    visit({ring_, std::exchange(begin_, end_), end_});
  }
  bool samples_system_time() const override { return false; }
  uint32_t inner_thread_id(uint32_t thread) override { return thread; }
  record::Instant time_of(uint64_t /*sample_ns*/) const override { return CopierRig::at(5); }

  bool is_original(uint64_t timer) const override { return timer < first_inherited_timer; }

  std::optional<std::chrono::nanoseconds> redraw_interval(uint64_t timer) override {
    redrawn_timers.push_back(timer);
    return next_interval;
  }

  bool sample_closely(std::span<const uint32_t> threads, std::chrono::nanoseconds interval) override {
    watched.assign(threads.begin(), threads.end());
    close_interval = interval;
    return allows_close_sampling;
  }

  static constexpr uint64_t first_inherited_timer = 100;
  std::optional<std::chrono::nanoseconds> next_interval;
  std::vector<uint64_t> redrawn_timers;
  bool allows_close_sampling = true;
  std::vector<uint32_t> watched;
  std::chrono::nanoseconds close_interval{};

 private:
  Buffer ring_;
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
};

}  // namespace pvanalyze::test

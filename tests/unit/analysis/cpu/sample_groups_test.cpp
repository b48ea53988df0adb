#include "pvanalyze/analysis/cpu/sample_groups.h"

#include <tuple>
#include <vector>

#include "support/check.h"

namespace pvanalyze::test {

TEST_CASE("samples are grouped by thread, site and state, in the order of the first of each", "[cpu]") {
  // A thread, a site, a state, a number of samples, their time and their CPU time.
  using Row = std::tuple<int64_t, uint32_t, SampleState, uint64_t, double, double>;
  const std::vector<Row> stretches{
      {1, 7, SampleState::running, 2, 3, 1.5}, {1, 0, SampleState::running, 1, 1, 1},
      {1, 7, SampleState::stuck, 4, 5, 5},     {1, 7, SampleState::running, 3, 4, 2},
      {2, 7, SampleState::running, 1, 2, 2},   {3, 7, SampleState::waiting, 5, 6, 0},
      {3, 7, SampleState::waiting, 1, 1, 0}};
  const SampleGroups groups([&stretches](const StretchVisitor& visit) {
    for (const auto& [thread, site, state, samples, time_ms, cpu_ms] : stretches) {
      const std::vector<double> ends_ms(samples);
      const Origin origin{{ProcessId{9}, ThreadId{thread}}, SiteId{site}};
      visit({.samples = {origin, state, {time_ms, samples}, cpu_ms}, .ends_ms = ends_ms});
    }
  });

  std::vector<Row> found;
  for (const auto& [origin, state, weight, cpu_ms] : groups) {
    found.emplace_back(static_cast<int64_t>(origin.thread.thread), static_cast<uint32_t>(origin.site), state,
                       weight.samples, weight.amount, cpu_ms);
  }
  CHECK(found == std::vector<Row>{{1, 7, SampleState::running, 5, 7, 3.5},
                                  {1, 0, SampleState::running, 1, 1, 1},
                                  {1, 7, SampleState::stuck, 4, 5, 5},
                                  {2, 7, SampleState::running, 1, 2, 2},
                                  {3, 7, SampleState::waiting, 6, 7, 0}});
}

}  // namespace pvanalyze::test

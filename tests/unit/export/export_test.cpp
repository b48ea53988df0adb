#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "pvanalyze/export/thinning.h"
#include "pvanalyze/report/html/chart_thinning.h"
#include "pvanalyze/report/html/long_times.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

PathId path_of_labels(Profile& profile, const std::vector<std::string>& labels) {
  std::vector<FrameId> frames;
  frames.reserve(labels.size());
  for (const std::string& label : labels) frames.push_back(profile.add_frame({FrameName::of_label(label)}));
  return profile.add_path(frames);
}

}  // namespace

TEST_CASE("thinned tracks keep their totals, their shares and their pauses", "[export]") {
  Profile profile(Unit::milliseconds);
  const PathId often = path_of_labels(profile, {"main", "often"});
  const PathId seldom = path_of_labels(profile, {"main", "seldom"});
  // A strict loop of 3 ms and 1 ms, with nothing between 20 s and 30 s.
  std::vector<Track> tracks(1);
  for (int ms = 1; ms <= 40'000; ++ms)
    tracks[0].append(ms <= 20'000 ? ms : ms + 10'000, 1, ms % 4 == 0 ? seldom : often);

  CHECK_FALSE(thin_tracks(profile, tracks, 20'002));
  const double step = thin_tracks(profile, tracks, 1000).value_or(0);
  CHECK(step > 1);
  CHECK(tracks[0].spans.size() <= 1000);
  std::map<PathId, double> weights;
  double last_end = 0;
  double longest_gap = 0;
  for (const Track::Span& span : tracks[0].spans) {
    weights[span.path] += span.end - span.begin;
    REQUIRE(span.begin >= last_end);
    longest_gap = std::max(longest_gap, span.begin - last_end);
    last_end = span.end;
  }
  CHECK(weights[often] + weights[seldom] == about(40'000));
  CHECK(weights[seldom] == within_percent(10'000, 5));
  CHECK(longest_gap == about(10'000, 0.01));
  CHECK(last_end == about(50'000, 0.01));
}

TEST_CASE("a tree that is too large loses its lightest nodes", "[export]") {
  Profile profile(Unit::count);
  for (int weight = 1; weight <= 10; ++weight)
    profile.add_weight(path_of_labels(profile, {"main", std::to_string(weight)}),
                       {static_cast<double>(weight), 1});
  CHECK_FALSE(weight_too_light(CallTree(profile), 11));
  CHECK(weight_too_light(CallTree(profile), 4) == 7);  // main, 10, 9 and 8 stay
}

TEST_CASE("a thinned chart keeps each series' peak, and says that it is thinned", "[export]") {
  Chart chart{.series = {{"a"}, {"b"}}};
  for (int point = 0; point < 10'000; ++point) {
    chart.times_ms.push_back(point);
    chart.series[0].values.emplace_back(point == 7777 ? 0 : 100 + point % 7);
    chart.series[1].values.emplace_back(point == 1234 ? 2 : 1);
  }
  CHECK(thinned_chart(chart, 10'000).caption.empty());
  const Chart thin = thinned_chart(chart, 100);
  CHECK(thin.times_ms.size() <= 100);
  CHECK(thin.series[1].values.size() == thin.times_ms.size());
  for (const double kept : {0, 1234, 7777, 9999})
    CHECK(std::binary_search(thin.times_ms.begin(), thin.times_ms.end(), kept));
  CHECK_THAT(thin.caption, has("of 10,000 points"));
}

TEST_CASE("a page writes long times in seconds, minutes and hours", "[export]") {
  CHECK(with_long_times_readable("303959.6 ms") == "5 min 4 s");
  CHECK(with_long_times_readable("max 9999.9 ms, of 12,340 ms (7500000 ms).") ==
        "max 9999.9 ms, of 12.3 s (2 h 5 min).");
  CHECK(with_long_times_readable("303.96 s, 12.25 s, 100 samples") == "5 min 4 s, 12.25 s, 100 samples");
  CHECK(with_long_times_readable("59990 ms") == "1 min 0 s");
  for (const std::string same : {"\"gave up after 30000 ms\"", "Wait30000 ms", "30000 msgs", " ms"})
    CHECK(with_long_times_readable(same) == same);
}

TEST_CASE("thinning leaves no track without spans", "[export]") {
  Profile profile(Unit::milliseconds);
  const PathId path = path_of_labels(profile, {"main"});
  std::vector<Track> tracks(2);
  tracks[0].append(5, 0, path);
  for (int ms = 10; ms <= 1000; ms += 10) tracks[1].append(ms, 1, path);
  REQUIRE(thin_tracks(profile, tracks, 10));
  REQUIRE(tracks.size() == 1);
  CHECK(tracks[0].weight == about(100));
}

}  // namespace pvanalyze::test

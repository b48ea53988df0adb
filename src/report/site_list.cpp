#include "pvanalyze/report/site_list.h"

#include <algorithm>
#include <numeric>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/report/name_column.h"

namespace pvanalyze {
namespace {

constexpr size_t sites_in_text = 3;
constexpr size_t sites_in_json = 10;
constexpr size_t frames_in_text = 5;

// The indexes of the innermost frames, and of the application's first frame. A single frame is never left
// out, since the line "... 1 more" would take as much room.
std::vector<size_t> frames_to_show(const std::vector<Frame>& frames, bool is_wide) {
  const auto found =
      std::find_if(frames.begin(), frames.end(), [](const Frame& frame) { return frame.is_application; });
  const size_t application = found == frames.end() ? 0 : static_cast<size_t>(found - frames.begin());
  const bool is_far = application > frames_in_text + 1;
  size_t count = is_far ? frames_in_text - 1 : std::max(frames_in_text, application + 1);
  if (is_wide || count + 1 >= frames.size()) count = frames.size();
  std::vector<size_t> places(count);
  std::iota(places.begin(), places.end(), size_t{0});
  if (application >= count && count > 0) places.push_back(application);
  return places;
}

}  // namespace

void print_frames(TextWriter& text, const std::vector<Frame>& frames, std::string_view lead) {
  const std::string margin(lead.size(), ' ');
  const std::vector<size_t> shown = frames_to_show(frames, text.is_wide());
  std::vector<NameCell> cells;
  cells.reserve(shown.size());
  for (const size_t at : shown) cells.push_back({&frames[at].name, text.room_after(lead.size() + 3)});
  const std::vector<std::string> names = fit_names(text, cells);
  size_t next = 0;
  for (size_t i = 0; i < shown.size(); ++i) {
    if (shown[i] > next) text.line("{}... {} more", margin, shown[i] - next);
    text.line("{}at {}", i == 0 ? lead : margin, printable(names[i]));
    next = shown[i] + 1;
  }
  if (next < frames.size()) text.line("{}... {} more", margin, frames.size() - next);
}

Json frames_json(const std::vector<Frame>& frames) {
  return array_of(frames, [](const Frame& frame) { return frame.name.full(); });
}

Json lines_json(const std::vector<Frame>& frames) {
  return array_of(frames,
                  [](const Frame& frame) { return frame.name.line() ? line_keys(frame.name) : Json(); });
}

Json SiteList::to_json(const std::vector<OriginWeight>& origins, const std::string& weight_key) {
  return array_of(heaviest(origins, sites_in_json), [&](const Site& site) {
    const std::vector<Frame> frames = frames_along(site.path);
    Json json{
        {weight_key, rounded(site.weight.amount, builder_.profile().unit() == Unit::milliseconds ? 3 : 0)},
        {"percent", rounded(site.percent, 2)},
        {"samples", site.weight.samples},
        {"frames", frames_json(frames)},
        {"displayFrames", array_of(frames, [](const Frame& frame) { return frame.name.display(); })}};
    if (has_lines()) json["lines"] = lines_json(frames);
    return json;
  });
}

void SiteList::print(TextWriter& text, const std::vector<OriginWeight>& origins, size_t indent) {
  for (const Site& site : heaviest(origins, sites_in_text)) {
    print_frames(text, frames_along(site.path), fmt::format("{:{}}{:5.1f}%  ", "", indent, site.percent));
  }
}

std::vector<Frame> SiteList::frames_of(const Origin& origin) {
  const std::optional<PathId> path = builder_.path_of(sites_, origin);
  return path ? frames_along(*path) : std::vector<Frame>();
}

std::vector<Frame> SiteList::frames_of(const RecordedStack& stack) {
  return frames_along(builder_.path_of(sites_.locations(stack), {}).value());
}

std::vector<SiteList::Site> SiteList::heaviest(const std::vector<OriginWeight>& origins, size_t count) {
  OrderedMap<PathId, Weight> weights;
  Weight total;
  for (const auto& [origin, weight] : origins) {
    if (const std::optional<PathId> path = builder_.path_of(sites_, origin)) weights[*path] += weight;
    total += weight;
  }
  std::vector<Site> sites;
  for (const auto& [path, weight] : weights)
    sites.push_back({path, weight, percent_of(weight.amount, total.amount)});
  rank_by(sites, &Site::percent);
  keep_top(sites, count);
  return sites;
}

std::vector<Frame> SiteList::frames_along(PathId path) {
  const Profile& profile = builder_.profile();
  const Path ids = profile.frames(path);
  std::vector<Frame> frames;
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) frames.push_back(profile.frame(*id));
  return frames;
}

}  // namespace pvanalyze

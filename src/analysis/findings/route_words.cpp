#include "pvanalyze/analysis/findings/route_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/requests/requests_part.h"

namespace pvanalyze {

std::string words_with_route(const HeavyFrame& heavy, const Survey& survey) {
  if (!heavy.route_stub) return heavy.words;
  const auto& requests = survey.part<RequestsPart>();
  const ActivityRow* likeliest = nullptr;
  uint64_t most_samples = 0;
  uint64_t all_samples = 0;
  for (const ActivityRow& row : requests.totals().endpoints) {
    uint64_t samples = 0;
    for (const auto& [site, count] : row.use.first_thread_samples) {
      const std::vector<FunctionId>& methods = requests.sites().methods(site);
      if (std::find(methods.begin(), methods.end(), *heavy.route_stub) != methods.end()) samples += count;
    }
    all_samples += samples;
    if (samples > most_samples) likeliest = &row;
    most_samples = std::max(most_samples, samples);
  }
  // If a middleware awaits, the stub may run on a thread that has begun another request.
  constexpr double nearly_all_percent = 90;
  if (likeliest != nullptr && !likeliest->is_overflow &&
      percent_of(static_cast<double>(most_samples), static_cast<double>(all_samples)) >= nearly_all_percent)
    return fmt::format("{} (in the handler of {})", heavy.words, likeliest->name);
  return heavy.words + " (in a route's handler)";
}

}  // namespace pvanalyze

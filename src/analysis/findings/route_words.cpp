#include "pvanalyze/analysis/findings/route_words.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/requests/requests_part.h"

namespace pvanalyze {

std::string words_with_route(const HeavyFrame& heavy, const Survey& survey) {
  if (!heavy.route_stub) return heavy.words;
  const auto& requests = survey.part<RequestsPart>();
  const auto passes_stub = [&](const auto& sampled) {
    const std::vector<FunctionId>& methods = requests.sites().methods(sampled.first);
    return std::find(methods.begin(), methods.end(), *heavy.route_stub) != methods.end();
  };
  for (const ActivityRow& row : requests.totals().endpoints) {
    if (std::any_of(row.use.sampled_ms.begin(), row.use.sampled_ms.end(), passes_stub) ||
        std::any_of(row.use.kernel_samples.begin(), row.use.kernel_samples.end(), passes_stub))
      return fmt::format("{} (in the handler of {})", heavy.words, row.name);
  }
  return heavy.words + " (in a route's handler; `collect --profile requests` tells which)";
}

}  // namespace pvanalyze

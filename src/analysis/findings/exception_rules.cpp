// Exceptions that cost time.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/exceptions/exceptions_subject.h"
#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"

namespace pvanalyze {
namespace {

constexpr Threshold exception_storm_threshold{100, 50};  // throws, and throws a second

// Only to rank a storm of exceptions among the other findings. Traces do not say what a throw cost.
constexpr double nominal_throw_ms = 0.01;

Findings find_exception_storm(const Survey& survey) {
  const auto& part = survey.part<ExceptionsPart>();
  if (!part.throw_sites) return {};
  const Weight& throws = part.throw_sites->total();
  const double per_second = survey.per_second(throws.amount);
  if (!exception_storm_threshold.is_reached(throws.amount, per_second)) return {};
  const uint64_t rethrows = part.exceptions.total() - throws.samples;
  const std::string rethrown = rethrows > 0 ? ", and " + counted(rethrows, "rethrow") : "";
  const ExceptionRow& commonest = *std::max_element(
      part.types.begin(), part.types.end(),
      [](const ExceptionRow& a, const ExceptionRow& b) { return a.first_throws() < b.first_throws(); });
  std::string evidence =
      fmt::format("{}, {:.0f} a second{}; {} are {}.", counted(throws.samples, "throw"), per_second, rethrown,
                  grouped(commonest.first_throws()),
                  FrameName::of_type(commonest.type).shortened(evidence_name_room, NameForm::qualified));
  const std::vector<HeavyFrame> throwers =
      heavy_frames(survey, origins_of(part.types), RuntimeFrames::exception_dispatch);
  if (!throwers.empty())
    evidence += fmt::format(" {} threw {:.0f}%.", throwers.front().words, throwers.front().percent);
  return {{evidence,
           {"exceptions", "--stacks --limit 1"},
           static_cast<double>(part.exceptions.total()) * nominal_throw_ms,
           throwers.empty() ? std::nullopt : throwers.front().place}};
}

}  // namespace

std::vector<Rule> exception_rules() {
  return {{.code = "exceptionStorm",
           .title = "An exception storm",
           .cure = "Remove what makes it fail. Where failing is normal, test first or use a Try method.",
           .find = find_exception_storm}};
}

}  // namespace pvanalyze

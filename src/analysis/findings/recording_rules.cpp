// What changes the meaning of all the other figures.
#include <fmt/format.h>

#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/stacks/benchmark.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

struct BenchmarkPart final : SurveyPart {
  explicit BenchmarkPart(Survey& survey) : iterations(survey.events()) {}

  BenchmarkIterations iterations;
};

Findings find_benchmark_run(const Survey& survey) {
  const BenchmarkIterations& iterations = survey.part<BenchmarkPart>().iterations;
  if (iterations.count() == 0) return {};
  return {
      {fmt::format(
           "Its {} took {:.0f} of {:.0f} ms. The figures here include its pilot, warm-up and harness.",
           counted(iterations.count(), "measured iteration"), iterations.measured_ms(), survey.window_ms()),
       {"cpustacks", "--benchmark"}}};
}

}  // namespace

std::vector<Rule> recording_rules() {
  return {{.code = "benchmarkRun",
           .title = "A BenchmarkDotNet run",
           .find = find_benchmark_run,
           .urgency = Urgency::qualifies,
           .join = join_survey<BenchmarkPart>}};
}

}  // namespace pvanalyze

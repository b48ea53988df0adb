// Time spent compiling.
#include <fmt/format.h>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/growth.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/jit/jit_subject.h"
#include "pvanalyze/analysis/stacks/recording_work.h"

namespace pvanalyze {
namespace {

constexpr Threshold jit_heavy_threshold{100, 20};    // ms, and percent of the time
constexpr Threshold dynamic_code_threshold{20, 50};  // methods, and ms

// The runtime's own stubs and invokers are made once for each signature or method.
bool is_generated_by_a_program(std::string_view method) {
  return !method.starts_with("IL_STUB_") && !method.starts_with("InvokeStub_");
}

JitTotals compilations_of(const Survey& survey, bool (*test)(const MethodName&)) {
  JitTotals totals;
  for (const JitLog* const log : survey.part<JitPart>().jit.logs()) {
    for (const Compilation& one : log->compilations) {
      if (test(one.method)) totals += one.totals;
    }
  }
  return totals;
}

struct DynamicCodePart final : SurveyPart {
  explicit DynamicCodePart(Survey& survey) : sites(survey.sites()), methods(survey.events()) {
    survey.events().on<clr::JittingStarted>(
        [this](const Event& event, const clr::JittingStarted& started) {
          if (started.name.type.equals("dynamicClass") && is_generated_by_a_program(started.name.name.str()))
            methods.add(sites, event);
        },
        {Delivery::with_stack});
  }

  CallSites& sites;
  Repeats methods;
};

Findings find_dynamic_code(const Survey& survey) {
  const auto& part = survey.part<DynamicCodePart>();
  const std::optional<Growth> growth = part.methods.growth(survey);
  if (!growth) return {};
  const JitTotals totals = compilations_of(survey, [](const MethodName& method) {
    return method.type() == "dynamicClass" && is_generated_by_a_program(method.method());
  });
  if (!dynamic_code_threshold.is_reached(growth->amount(), totals.time_ms)) return {};
  const std::optional<FrameName> place = place_of(survey, part.methods.weights());
  return {{fmt::format("{} were made and compiled at a steady rate, which took {}{}.",
                       counted(totals.count, "dynamic method"), time_in_evidence(totals.time_ms),
                       place ? "; most came from " + frame_in_evidence(*place) : ""),
           {"events", "--type JittingStarted --payload dynamicClass --stacks --limit 10"},
           totals.time_ms,
           place}};
}

Findings find_heavy_jit(const Survey& survey) {
  const JitTotals totals =
      compilations_of(survey, [](const MethodName& method) { return !is_tracing_type(method.type()); });
  const double percent = survey.percent_of_time(totals.foreground_ms);
  if (!jit_heavy_threshold.is_reached(totals.foreground_ms, percent)) return {};
  return {{fmt::format("Threads waited {:.1f} ms for {}, {:.1f}% of the time.", totals.foreground_ms,
                       counted(totals.count - totals.background_count, "compilation"), percent),
           {"jitstats", "--top 10 --group-by module"},
           totals.foreground_ms}};
}

}  // namespace

std::vector<Rule> jit_rules() {
  return {
      {.code = "dynamicCode",
       .title = "Code is compiled again and again",
       .cure = "Build the Regex, expression or serializer's options once, and keep it in a static field. In "
               "a query, use parameters in place of constants.",
       .find = find_dynamic_code,
       .join = join_survey<DynamicCodePart>},
      {.code = "jitHeavy",
       .title = "Much time waiting for the JIT",
       .cure =
           "This ends as a program warms up. Publishing with ReadyToRun compiles most methods beforehand.",
       .find = find_heavy_jit,
       .replaced_by = {"dynamicCode", "assemblyLeak"}}};
}

}  // namespace pvanalyze

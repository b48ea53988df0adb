// Where the CPU time goes.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/analysis/cpu/stored_code.h"
#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/route_words.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/stacks/sample_frames.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/profile/flat_views.h"

namespace pvanalyze {
namespace {

constexpr Threshold hot_method_threshold{200, 25};  // ms, and percent of the running time
constexpr double least_percent_of_a_core = 5;       // in an idle program something is still the hottest

bool is_hot(const Survey& survey, double cpu_ms, double percent) {
  return hot_method_threshold.is_reached(cpu_ms, percent) &&
         survey.percent_of_time(cpu_ms) >= least_percent_of_a_core;
}

// Not a thread's row, and not all the unnamed code of a module.
bool names_a_method(const FrameName& name) {
  return name.kind() == FrameName::Kind::method || name.kind() == FrameName::Kind::symbol;
}

// The JIT can take most of the CPU time of a service that is warming up. That passes, and must not hide what
// stays.
double time_outside_the_jit(const Profile& running, const std::vector<FrameTotals>& frames) {
  const auto jit = std::find_if(frames.begin(), frames.end(), [&running](const FrameTotals& totals) {
    return running.name(totals.frame) == jit_frame;
  });
  return running.total().amount - (jit == frames.end() ? 0 : jit->inclusive.amount);
}

struct HotMethodsPart final : SurveyPart {
  explicit HotMethodsPart(Survey& survey) : cpu(survey.join<CpuPart>()), stored_code(survey.events()) {}

  void finish(const Survey& survey) override {
    if (!cpu.running || cpu.running->total().is_zero()) return;
    const std::vector<FrameTotals> frames = top_frames(*cpu.running, Ranking::exclusive);
    const double lasting_ms = time_outside_the_jit(*cpu.running, frames);
    const double most_ms = frames.front().exclusive.amount;
    if (!is_hot(survey, most_ms, percent_of(most_ms, lasting_ms))) return;
    std::vector<OriginWeight> running;
    for (const SampleGroup& group : cpu.samples.groups()) {
      if (is_among(group, ThreadStates::running))
        running.push_back({group.origin, weight_of(group, ThreadStates::running)});
    }
    hot = heavy_frames(cpu.sites, running);
    std::erase_if(hot, [&](const HeavyFrame& one) {
      const double percent = one.frame.is_application ? percent_of(one.amount, lasting_ms) : one.percent;
      return !is_hot(survey, one.amount, percent) || !names_a_method(one.frame.name);
    });
  }

  bool has_machine_code(const FrameName& method) const {
    CodeMap& code = cpu.sites.code();
    return std::any_of(stored_code.bodies().begin(), stored_code.bodies().end(), [&](const StoredBody& body) {
      return code.name(body.location_in(code).function) == method.compiled().full();
    });
  }

  CpuPart& cpu;
  StoredCode stored_code;
  std::vector<HeavyFrame> hot;
};

// Of the application's own method the question is which part of it is slow, and of any other who calls it.
NextStep look_at_method(const HotMethodsPart& part, const HeavyFrame& hot) {
  constexpr size_t longest_name = 100;
  const Profile& running = *part.cpu.running;
  const FrameName& name = hot.frame.name;
  if (hot.frame.is_application && part.has_machine_code(name))
    return {"asm", "--method " + shell_quoted(name.compiled().shortened(longest_name))};
  for (const NameForm form : {NameForm::usual, NameForm::without_outer_types, NameForm::bare}) {
    const std::string& text = name.display(form);
    if (text.size() > longest_name) continue;
    const std::vector<FrameTotals> found = find_frames(running, text);
    if (!found.empty() && running.frame(found.front().frame).name == name)
      return {"calltree", "--caller-callee " + shell_quoted(text)};
  }
  return {"cpustacks", "--top 5"};
}

Findings find_hot_method(const Survey& survey) {
  const auto& part = survey.part<HotMethodsPart>();
  if (part.hot.empty()) return {};
  // Under overload threads lose their cores in the framework's system calls, which then look hot.
  const auto own = std::find_if(part.hot.begin(), part.hot.end(),
                                [](const HeavyFrame& one) { return one.frame.is_application; });
  const HeavyFrame& hot = part.cpu.is_overloaded && own != part.hot.end() ? *own : part.hot.front();
  return {{fmt::format("{} ran for {:.1f} ms, {:.1f}% of the CPU time{}.", words_with_route(hot, survey),
                       hot.amount, hot.percent, part.cpu.is_overloaded ? ", by a rough estimate" : ""),
           look_at_method(part, hot), hot.amount, hot.place}};
}

}  // namespace

std::vector<Rule> cpu_rules() {
  return {{.code = "hotMethod",
           .title = "A hot method",
           .cure = "Call it less often, keep its results, or give it less to do.",
           .find = find_hot_method,
           .symptom_of = {"dynamicCode"},
           .join = join_survey<HotMethodsPart>}};
}

}  // namespace pvanalyze

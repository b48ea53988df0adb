// Where the CPU time goes.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/analysis/cpu/stored_code.h"
#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/route_handlers.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/stacks/recording_work.h"
#include "pvanalyze/analysis/stacks/sample_frames.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/profile/flat_views.h"

namespace pvanalyze {
namespace {

constexpr Threshold hot_method_threshold{200, 25};  // ms, and percent of the running time
constexpr double least_percent_of_a_core = 5;       // in an idle program something is still the hottest
// The same for a method together with its calls, of which a healthy program's main loop has many.
constexpr Threshold busy_caller_threshold{1000, 60};
constexpr double least_busy_percent_of_a_core = 25;

bool is_hot(const Survey& survey, double cpu_ms, double percent) {
  return hot_method_threshold.is_reached(cpu_ms, percent) &&
         survey.percent_of_time(cpu_ms) >= least_percent_of_a_core;
}

std::string share_of_cpu_time(double cpu_ms, double percent, const CpuPart& cpu) {
  return fmt::format("{:.1f} ms, {:.1f}% of the CPU time{}", cpu_ms, percent,
                     cpu.is_overloaded ? ", by a rough estimate" : "");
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

std::vector<OriginWeight> running_weights(CpuPart& cpu) {
  std::vector<OriginWeight> running;
  for (const SampleGroup& group : cpu.samples.groups()) {
    if (is_among(group, ThreadStates::running))
      running.push_back({group.origin, weight_of(group, ThreadStates::running)});
  }
  return running;
}

// A route's handler may be all inside a compiled expression.
bool may_be_own_code(const Frame& frame) {
  return frame.is_application || is_compiled_expression(frame.name);
}

std::vector<HeavyFrame> hot_frames(const Survey& survey, CpuPart& cpu) {
  const std::vector<FrameTotals> frames = top_frames(*cpu.running, Ranking::exclusive);
  const double lasting_ms = time_outside_the_jit(*cpu.running, frames);
  const double most_ms = frames.front().exclusive.amount;
  if (!is_hot(survey, most_ms, percent_of(most_ms, lasting_ms))) return {};
  std::vector<HeavyFrame> hot = heavy_frames(survey, running_weights(cpu));
  std::erase_if(hot, [&](const HeavyFrame& one) {
    const double percent = may_be_own_code(one.frame) ? percent_of(one.amount, lasting_ms) : one.percent;
    return !is_hot(survey, one.amount, percent) || !names_a_method(one.frame.name);
  });
  return hot;
}

struct Calls {
  double cpu_ms = 0;
  std::vector<OriginWeight> weights;
};

// The time of the user's method that has most, if each gets that of the libraries and the kernel beneath it.
// The GC and the JIT have findings of their own.
Calls busiest_caller(const Survey& survey, CpuPart& cpu) {
  ProfileBuilder builder(survey.sites().code(), Unit::count, RuntimeFrames::none);
  const Profile& profile = builder.profile();
  RecordingWork recording(survey.sites());
  const auto takes_the_time = [&profile](FrameId id) {
    return may_be_own_code(profile.frame(id)) || profile.name(id) == gc_frame ||
           profile.name(id) == jit_frame;
  };
  OrderedMap<FrameId, Calls> by_caller;
  for (const OriginWeight& entry : running_weights(cpu)) {
    const std::optional<PathId> path = builder.path_of(survey.sites(), entry.origin);
    if (!path || recording.includes(entry.origin.site)) continue;
    const Path frames = profile.frames(*path);
    const auto caller = std::find_if(frames.rbegin(), frames.rend(), takes_the_time);
    if (caller == frames.rend() || !may_be_own_code(profile.frame(*caller))) continue;
    Calls& calls = by_caller[*caller];
    calls.cpu_ms += entry.weight.amount;
    calls.weights.push_back(entry);
  }
  Calls busiest;
  for (auto& [frame, calls] : by_caller) {
    if (calls.cpu_ms > busiest.cpu_ms) busiest = std::move(calls);
  }
  return busiest;
}

// One line can keep a core busy with no method being hot: in many small ones, in unnamed code, or in the
// kernel.
Findings find_busy_caller(const Survey& survey, CpuPart& cpu) {
  const double all_ms = cpu.running->total().amount;
  const auto is_busy = [&](double cpu_ms) {
    return busy_caller_threshold.is_reached(cpu_ms, percent_of(cpu_ms, all_ms)) &&
           survey.percent_of_time(cpu_ms) >= least_busy_percent_of_a_core;
  };
  if (!is_busy(all_ms)) return {};
  const Calls calls = busiest_caller(survey, cpu);
  const std::optional<FrameName> place =
      is_busy(calls.cpu_ms) ? place_of(survey, calls.weights) : std::nullopt;
  if (!place) return {};
  return {{fmt::format("{} and the library code that it calls ran for {}.", frame_in_evidence(*place),
                       share_of_cpu_time(calls.cpu_ms, percent_of(calls.cpu_ms, all_ms), cpu)),
           {"calltree", "--hot-path"},
           calls.cpu_ms,
           place}};
}

struct HotMethodsPart final : SurveyPart {
  explicit HotMethodsPart(Survey& survey) : cpu(survey.join<CpuPart>()), stored_code(survey.events()) {}

  bool has_machine_code(const FrameName& method) const {
    CodeMap& code = cpu.sites.code();
    return std::any_of(stored_code.bodies().begin(), stored_code.bodies().end(), [&](const StoredBody& body) {
      return code.name(body.location_in(code).function) == method.compiled().full();
    });
  }

  CpuPart& cpu;
  StoredCode stored_code;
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
  if (!part.cpu.running || part.cpu.running->total().is_zero()) return {};
  const std::vector<HeavyFrame> frames = hot_frames(survey, part.cpu);
  if (frames.empty()) return find_busy_caller(survey, part.cpu);
  // Under overload threads lose their cores in the framework's system calls, which then look hot.
  const auto own = std::find_if(frames.begin(), frames.end(),
                                [](const HeavyFrame& one) { return one.frame.is_application; });
  const HeavyFrame& hot = part.cpu.is_overloaded && own != frames.end() ? *own : frames.front();
  return {{fmt::format("{} ran for {}.", hot.words, share_of_cpu_time(hot.amount, hot.percent, part.cpu)),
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

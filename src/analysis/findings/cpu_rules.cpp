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

// The innermost of the user's own frames. Nothing for the GC and the JIT, which have findings of their own.
std::optional<FrameId> own_caller_in(const Profile& profile, Path frames) {
  const auto caller = std::find_if(frames.rbegin(), frames.rend(), [&profile](FrameId id) {
    return may_be_own_code(profile.frame(id)) || profile.name(id) == gc_frame ||
           profile.name(id) == jit_frame;
  });
  if (caller == frames.rend() || !may_be_own_code(profile.frame(*caller))) return std::nullopt;
  return *caller;
}

// The user's method that has most time, if each gets that of the libraries and the kernel beneath it.
std::pair<double, FrameId> busiest_caller(const Profile& running) {
  HashMap<FrameId, double> times_ms;
  std::pair<double, FrameId> busiest;
  running.for_each_stack([&](Path frames, const Weight& weight) {
    if (const std::optional<FrameId> caller = own_caller_in(running, frames))
      busiest = std::max(busiest, {times_ms[*caller] += weight.amount, *caller});
  });
  return busiest;
}

// The samples that count for that method, less the work of being recorded.
std::vector<OriginWeight> weights_of_caller(const FrameName& method, CpuPart& cpu) {
  ProfileBuilder builder(cpu.sites.code(), Unit::count, RuntimeFrames::none);
  const Profile& profile = builder.profile();
  RecordingWork recording(cpu.sites);
  std::vector<OriginWeight> weights = running_weights(cpu);
  std::erase_if(weights, [&](const OriginWeight& entry) {
    const std::optional<PathId> path = builder.path_of(cpu.sites, entry.origin);
    const std::optional<FrameId> caller = path ? own_caller_in(profile, profile.frames(*path)) : std::nullopt;
    return !caller || profile.name(*caller) != method.full() || recording.includes(entry.origin.site);
  });
  return weights;
}

// One line can keep a core busy with no method being hot: in many small ones, in unnamed code, or in the
// kernel.
Findings find_busy_caller(const Survey& survey, CpuPart& cpu) {
  const double all_ms = cpu.running->total().amount;
  const auto is_busy = [&](double cpu_ms) {
    return busy_caller_threshold.is_reached(cpu_ms, percent_of(cpu_ms, all_ms)) &&
           survey.percent_of_time(cpu_ms) >= least_busy_percent_of_a_core;
  };
  const auto [most_ms, caller] = busiest_caller(*cpu.running);
  if (!is_busy(most_ms)) return {};
  const std::vector<OriginWeight> weights = weights_of_caller(cpu.running->frame(caller).name, cpu);
  double caller_ms = 0;
  for (const OriginWeight& entry : weights) caller_ms += entry.weight.amount;
  const std::optional<FrameName> place = is_busy(caller_ms) ? place_of(survey, weights) : std::nullopt;
  if (!place) return {};
  return {{fmt::format("{} and the library code that it calls ran for {}.", frame_in_evidence(*place),
                       share_of_cpu_time(caller_ms, percent_of(caller_ms, all_ms), cpu)),
           {"calltree", "--hot-path"},
           caller_ms,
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

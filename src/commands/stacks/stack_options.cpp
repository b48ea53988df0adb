#include "pvanalyze/commands/stacks/stack_options.h"

#include <fmt/format.h>

#include <utility>

#include "pvanalyze/analysis/stacks/benchmark.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

void hint_on_patterns(const ProfileOptions& profile, Messages& messages) {
  for (const NamePatterns* const patterns : {&profile.root, &profile.focus, &profile.hide}) {
    for (const std::string& sentence : patterns->describe_unmatched()) messages.hint(sentence);
  }
}

void note_iterations(const BenchmarkIterations& iterations, Messages& messages) {
  if (iterations.count() == 0) {
    return messages.hint(
        "--benchmark finds no measured iteration here; BenchmarkDotNet marks them in the traces that it "
        "records with '--profiler EP'");
  }
  messages.note(fmt::format("this covers BenchmarkDotNet's {}, which took {:.0f} ms",
                            counted(iterations.count(), "measured iteration"), iterations.measured_ms()));
}

}  // namespace

void declare_patterns(Options& options, std::string_view name, NamePatterns& target, std::string help) {
  target = NamePatterns(name);
  const auto add = [&target](const std::string& pattern) { target.add(pattern); };
  options.add({std::string(name), "REGEX", std::move(help), add}).is_repeatable = true;
}

void StackOptions::declare(Options& options) {
  options.flag("--app", profile_.app,
               "Fold the frames of the runtime, the framework and NuGet libraries into the application's "
               "nearest frame");
  declare_patterns(options, "--root", profile_.root, "Begin each stack at its outermost frame that matches");
  options.flag("--benchmark", profile_.benchmark,
               "Only BenchmarkDotNet's measured iterations, without its harness");
  activity_.declare(options);
  symbols_.declare(options);
}

void StackOptions::declare_stacks_flag(Options& options, std::string help) {
  options.flag("--stacks", stacks_flag_, std::move(help));
}

std::unique_ptr<SiteList> StackOptions::site_list(CallSites& sites, Unit unit,
                                                  RuntimeFrames runtime_frames) const {
  return shows_stacks() ? std::make_unique<SiteList>(sites, unit, runtime_frames, profile_) : nullptr;
}

void StackOptions::join(Session& session, Dispatcher& events, CallSites& sites, bool weighs_samples) {
  activity_.apply(session, events, sites, weighs_samples);
  symbols_.join(session, sites);
  profile_.grouping = Grouping::line;
  session.remark_at_end([profile = profile_](Messages& messages) { hint_on_patterns(profile, messages); });
  if (!profile_.benchmark) return;
  const auto iterations = std::make_shared<BenchmarkIterations>(events);
  sites.select([iterations](const Event& event) { return iterations->is_measuring(event.process); });
  session.remark_at_end([iterations](Messages& messages) { note_iterations(*iterations, messages); });
}

}  // namespace pvanalyze

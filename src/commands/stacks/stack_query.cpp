#include "pvanalyze/commands/stacks/stack_query.h"

#include <memory>
#include <utility>

#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/report/cpu_basis.h"
#include "pvanalyze/symbols/source_lines.h"

namespace pvanalyze {

void StackQuery::declare(Options& options) {
  Choices<const StackSource*> sources;
  for (const StackSource& source : all_stack_sources()) sources.emplace_back(source.name, &source);
  request_.source = sources.front().second;
  options.choice("--stack-source", request_.source, sources, "What a stack is weighed by");
  options.text("--type", "TEXT", request_.type,
               "With --stack-source alloc or exceptions: only the types with this in their name");
  options.flag("--rethrows", request_.with_rethrows,
               "With --stack-source exceptions: also count each rethrow, as by await");
  options.id("--tid", shared_.profile().thread, "Only the thread with this id");
  options.flag("--by-thread", shared_.profile().by_thread, "Keep threads apart");
  declare_patterns(options, "--focus", shared_.profile().focus,
                   "Only the stacks through a frame that matches, ignoring case");
  declare_patterns(options, "--hide", shared_.profile().hide,
                   "Fold the frames that match into their callers");
  shared_.declare(options);
}

void StackQuery::check() const {
  if (request_.with_rethrows && !request_.source->has_rethrows)
    throw UsageError("--rethrows needs --stack-source exceptions");
  if (!request_.type.empty() && !request_.source->has_types) {
    throw UsageError("--type needs --stack-source alloc or exceptions");
  }
}

Stacks StackQuery::run(Session& session, Grouping grouping, bool with_tracks) const {
  Dispatcher events(session.window());
  return run(session, events, grouping, with_tracks);
}

Stacks StackQuery::run(Session& session, Dispatcher& events, Grouping grouping, bool with_tracks) const {
  StackRequest request = request_;
  request.options = shared_.profile();
  request.options.grouping = grouping;
  request.with_tracks = with_tracks;
  const std::unique_ptr<StackAnalyzer> analyzer =
      request.source->make(events, session.trace().header(), request);
  StackOptions shared = shared_;
  shared.join(session, events, analyzer->sites(), weighs_samples());
  Stacks stacks = analyzer->finish(session.trace().read(events).duration_ms);
  const SourceLines& lines = *analyzer->sites().code().source_lines();
  stacks.has_lines = lines.has_any();
  stacks.has_stopping_places = lines.has_met_stopping_places();
  session.conclude();  // before the result is written, since exports and pages carry the notes
  return stacks;
}

Outcome StackQuery::outcome(Session& session, const Stacks& stacks) const {
  const bool is_empty = stacks.profile.total().is_zero();
  if (is_empty && stacks.leaves_out_waiting() && stacks.waiting_ms > 0) {
    session.messages().hint(
        "no thread was running in this window or filter; --stack-source threadtime shows the waiting ones");
    return Outcome::answered();
  }
  // A note has said that the trace has no context switches.
  if (stacks.source.name == "waiting" && stacks.cpu_basis && !stacks.waiting_ms) return Outcome::answered();
  const bool is_filtered = stacks.waiting_ms || !request_.type.empty() || shared_.profile().thread ||
                           shared_.profile().may_reject_frames() || shared_.selects_events();
  return Outcome::empty_if(is_empty, *stacks.source.topic, is_filtered);
}

Json amount_json(const Stacks& stacks, const Weight& weight) {
  return rounded(weight.amount, stacks.is_time() ? 2 : 0);
}

Json result_keys(const Stacks& stacks) {
  Json keys{{"stackSource", stacks.source.name}, {"unit", name_of(stacks.profile.unit())}};
  if (stacks.is_time()) keys["waitingMs"] = rounded(stacks.waiting_ms, 2);
  keys["total"] = amount_json(stacks, stacks.profile.total());
  if (stacks.source.weighs_samples) {
    keys["cpuBasis"] = basis_json(stacks.cpu_basis);
    keys["sampler"] = sampler_json(stacks.cpu_basis);
  }
  return keys;
}

void print_cpu_footer(TextWriter& text, const Stacks& stacks) {
  if (!stacks.leaves_out_waiting()) return;
  text.blank();
  print_basis(text, stacks.cpu_basis);
  if (stacks.waiting_ms) {
    text.line("Waiting time left out: {:.1f} ms (see --stack-source waiting)", *stacks.waiting_ms);
  } else {
    text.line("Waiting time was not measured: the trace has no context switches.");
  }
}

}  // namespace pvanalyze

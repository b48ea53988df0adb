// The options, the pass and the output that `cpustacks` and `calltree` share.
#pragma once

#include "pvanalyze/analysis/survey/stack_source.h"
#include "pvanalyze/commands/framework/command.h"
#include "pvanalyze/commands/stacks/stack_options.h"
#include "pvanalyze/report/json.h"

namespace pvanalyze {

class StackQuery {
 public:
  void declare(Options& options);
  void check() const;

  Stacks run(Session& session, Grouping grouping = Grouping::method, bool with_tracks = false) const;

  // The same in a pass that other analyzers have joined.
  Stacks run(Session& session, Dispatcher& events, Grouping grouping, bool with_tracks) const;

  // Whether it leaves events out before they are weighed, so that their total is not known.
  bool selects_events() const { return shared_.selects_events(); }

  // Whether its source is CPU samples. Only then do its tracks have a time axis.
  bool weighs_samples() const { return request_.source->weighs_samples; }

  // Where there are samples but none that ran, it gives a hint of its own.
  Outcome outcome(Session& session, const Stacks& stacks) const;

 private:
  StackRequest request_;
  StackOptions shared_;
};

Json amount_json(const Stacks& stacks, const Weight& weight);

// The keys that a result has after the original's.
Json result_keys(const Stacks& stacks);

// Under a table of CPU time: what that rests on, and how much waiting it leaves out.
void print_cpu_footer(TextWriter& text, const Stacks& stacks);

}  // namespace pvanalyze

// The options of every command that shows stacks, be it as its result or under `--stacks`.
#pragma once

#include <memory>
#include <string>

#include "pvanalyze/analysis/stacks/profile_builder.h"
#include "pvanalyze/commands/framework/command.h"
#include "pvanalyze/commands/stacks/activity_option.h"
#include "pvanalyze/commands/stacks/symbol_options.h"
#include "pvanalyze/report/site_list.h"

namespace pvanalyze {

class StackOptions {
 public:
  void declare(Options& options);

  // For a command whose rows are not stacks. The options that shape a stack imply this flag.
  void declare_stacks_flag(Options& options, std::string help);
  bool shows_stacks() const {
    return stacks_flag_ || profile_.app || !profile_.root.empty() || has_symbols();
  }

  // The call sites to show under such rows, or null unless `shows_stacks`. Call it after the pass.
  std::unique_ptr<SiteList> site_list(CallSites& sites, Unit unit, RuntimeFrames runtime_frames) const;

  bool has_symbols() const { return symbols_.is_given(); }

  // Whether one was given that leaves events out, and needs CallSites for that.
  bool selects_events() const { return profile_.benchmark || activity_.is_set(); }

  // For the options that only some commands have, and for building profiles.
  ProfileOptions& profile() { return profile_; }
  const ProfileOptions& profile() const { return profile_; }

  // Before the pass. Notes and hints will say what the options found, or that they found nothing.
  void join(Session& session, Dispatcher& events, CallSites& sites, bool weighs_samples = false);

 private:
  bool stacks_flag_ = false;
  ProfileOptions profile_;
  SymbolOptions symbols_;
  ActivityOption activity_;
};

// A repeatable option whose values are patterns.
void declare_patterns(Options& options, std::string_view name, NamePatterns& target, std::string help);

}  // namespace pvanalyze

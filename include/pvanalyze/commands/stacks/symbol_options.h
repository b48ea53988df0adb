// `--symbols`, for every command that shows stacks.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/analysis/stacks/call_sites.h"
#include "pvanalyze/commands/framework/command.h"

namespace pvanalyze {

class SymbolOptions {
 public:
  void declare(Options& options);
  bool is_given() const { return !folders_.empty(); }

  // Before the pass. A note will say which modules had no lines.
  void join(Session& session, CallSites& sites) const;

 private:
  std::vector<std::string> folders_;
};

}  // namespace pvanalyze

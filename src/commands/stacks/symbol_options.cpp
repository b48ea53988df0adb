#include "pvanalyze/commands/stacks/symbol_options.h"

#include <memory>

#include "pvanalyze/symbols/source_lines.h"

namespace pvanalyze {

void SymbolOptions::declare(Options& options) {
  options.texts("--symbols", "DIR", folders_,
                "Show source lines, from the PDBs or assemblies in this folder");
}

void SymbolOptions::join(Dispatcher& events, CallSites& sites) {
  if (!is_given()) return;
  sites.code().set_lines(std::make_shared<SourceLines>(events, sites.code(), folders_));
  lines_ = sites.code().lines();
}

void SymbolOptions::conclude(Messages& messages) const {
  if (lines_ == nullptr) return;
  for (const std::string& note : lines_->notes()) messages.note(note);
}

}  // namespace pvanalyze

#include "pvanalyze/commands/stacks/symbol_options.h"

#include <memory>

#include "pvanalyze/symbols/source_lines.h"

namespace pvanalyze {

void SymbolOptions::declare(Options& options) {
  options.texts("--symbols", "DIR", folders_,
                "Show source lines, from the PDBs or assemblies in this folder");
}

void SymbolOptions::join(Session& session, Dispatcher& events, CallSites& sites) const {
  if (!is_given()) return;
  const auto lines = std::make_shared<SourceLines>(events, sites.code(), folders_);
  sites.code().set_lines(lines);
  session.remark_at_end([lines](Messages& messages) {
    for (const std::string& note : lines->notes()) messages.note(note);
  });
}

}  // namespace pvanalyze

#include "pvanalyze/commands/stacks/symbol_options.h"

#include <memory>

#include "pvanalyze/symbols/source_lines.h"

namespace pvanalyze {

void SymbolOptions::declare(Options& options) {
  options.texts("--symbols", "DIR", folders_,
                "Take lines and native names that the trace lacks from the files in this folder");
}

void SymbolOptions::join(Session& session, CallSites& sites) const {
  const std::shared_ptr<SourceLines> lines = sites.code().source_lines();
  if (is_given()) lines->look_in(folders_);
  sites.code().find_native_symbols_in(folders_);
  session.remark_at_end([lines](Messages& messages) {
    for (const std::string& note : lines->notes()) messages.note(note);
  });
}

}  // namespace pvanalyze

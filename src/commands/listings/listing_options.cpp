#include "listing_options.h"

#include <fmt/ranges.h>

#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/listings/il/method_families.h"

namespace pvanalyze {

void ListingOptions::declare(Options& options) {
  options
      .add({"--method", "PATTERN",
            "The method, as any command prints it, or the end of its name; * is any text",
            [this](const std::string& text) { patterns.emplace_back(text); }})
      .is_repeatable = true;
  options.texts("--symbols", "DIR", symbol_folders, "Look for PDBs in this folder too");
  options.texts("--source", "DIR", source_folders, "Look for source files under this folder too");
  options.flag("--watch", watches, "After each build of the assembly, show what has changed");
}

std::string ListingOptions::quoted_patterns() const {
  std::vector<std::string_view> typed;
  for (const MethodPattern& pattern : patterns) typed.push_back(pattern.typed());
  return fmt::format("'{}'", fmt::join(typed, "' or '"));
}

std::string ListingOptions::bundle_entry(const std::string& entry) const {
  return entry.empty() && !patterns.empty() ? patterns.front().module() : entry;
}

std::vector<il::Token> ListingOptions::find_methods(const il::AssemblyFile& file, Messages& messages) const {
  std::vector<il::Token> methods = il::find_methods(file.assembly(), patterns);
  if (methods.empty()) {
    const std::string entry = file.bundle().size() > 1 ? " --entry " + shell_quoted(file.entry()) : "";
    messages.hint(fmt::format("no method of {} matches {}; this lists them all:", file.assembly().name(),
                              quoted_patterns()),
                  fmt::format("pvanalyze il {}{}", shell_path(file.path()), entry));
  }
  return methods;
}

}  // namespace pvanalyze

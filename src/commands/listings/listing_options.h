// What `il` and `asm` have in common: their options, and what they say when no method is found.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/commands/framework/messages.h"
#include "pvanalyze/commands/framework/options.h"
#include "pvanalyze/listings/il/assembly_file.h"
#include "pvanalyze/listings/method_pattern.h"

namespace pvanalyze {

struct ListingOptions {
  MethodPatterns patterns;
  std::vector<std::string> symbol_folders;
  std::vector<std::string> source_folders;
  bool watches = false;

  void declare(Options& options);

  // "'Cart.Add' or 'Save'"
  std::string quoted_patterns() const;

  // The assembly of a bundle: the one that `--entry` names, or else a pattern.
  std::string bundle_entry(const std::string& entry) const;

  // A hint says so if there are none.
  std::vector<il::Token> find_methods(const il::AssemblyFile& file, Messages& messages) const;
};

}  // namespace pvanalyze

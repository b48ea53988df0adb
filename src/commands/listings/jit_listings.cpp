#include "jit_listings.h"

#include <algorithm>
#include <map>

#include "pvanalyze/base/units.h"
#include "pvanalyze/listings/il/assembly_facts.h"
#include "pvanalyze/listings/jit/jit_names.h"
#include "pvanalyze/listings/jit/running_program.h"
#include "pvanalyze/listings/whole_file.h"

namespace pvanalyze {
namespace {

void warn_of_failures(const std::vector<jit::Failure>& failures, JitResult& result, Messages& messages) {
  constexpr size_t most_named = 10;
  for (const jit::Failure& failure : std::span(failures).first(std::min(failures.size(), most_named)))
    result.warn(messages, {"notCompiled",
                           fmt::format("{} was not compiled: {}", failure.method.display(), failure.reason)});
  if (failures.size() > most_named)
    result.warn(messages, {"notCompiled",
                           fmt::format("nor were {}", counted(failures.size() - most_named, "more method"))});
  if (std::any_of(failures.begin(), failures.end(), std::mem_fn(&jit::Failure::is_generic)))
    messages.hint("--type-arguments names the types that a generic method is compiled for");
  if (!std::all_of(failures.begin(), failures.end(), std::mem_fn(&jit::Failure::is_generic)))
    messages.hint("the assemblies that a method uses must lie beside its own, as after 'dotnet publish'");
}

void note_methods_left_at_first_tier(const jit::Listings& listings, Messages& messages) {
  std::map<std::string_view, bool> is_at_first_tier;
  for (const jit::Listing& listing : listings)
    is_at_first_tier[listing.name] = listing.tier.value_or("").ends_with("Tier0");
  const auto left = std::count_if(is_at_first_tier.begin(), is_at_first_tier.end(),
                                  [](const auto& method) { return method.second; });
  if (left == 0) return;
  messages.note(
      fmt::format("{} stayed at tier 0: a method is optimized after 30 calls or more and a quiet moment, "
                  "unless its callers have inlined it by then",
                  counted(static_cast<uint64_t>(left), "method")));
}

}  // namespace

JitResult list_saved_output(const std::string& path, Bytes content, const ListingOptions& options,
                            Messages& messages) {
  JitResult result{jit::read_output(decoded_text(content))};
  if (result.listings.empty()) {
    throw InputError(
        fmt::format("cannot read '{}': it is no assembly or trace, and has no line '; Assembly listing for "
                    "method', as the JIT writes for DOTNET_JitDisasm",
                    path));
  }
  if (!options.patterns.empty()) {
    jit::Listings all = std::exchange(result.listings, {});
    std::vector<Function> methods;
    for (const jit::Listing& listing : all) methods.push_back({.name = jit::read_method_name(listing.name)});
    for (const size_t index : choose_methods(options.patterns, methods, MethodPattern::Fit::made_from))
      result.listings.push_back(std::move(all[index]));
    if (result.listings.empty())
      messages.hint(fmt::format("of the file's {}, none matches {}", counted(all.size(), "listing"),
                                options.quoted_patterns()));
  }
  result.remark_on_listings(messages);
  return result;
}

JitResult list_assembly(const il::AssemblyFile& file, const ListingOptions& options,
                        const CompileOptions& compiling, Messages& messages) {
  if (il::facts_of(file.assembly()).is_reference_assembly)
    throw InputError(fmt::format("'{}' is a reference assembly, which has no code; give the one that is run",
                                 file.path()));
  std::vector<il::Token> methods = options.find_methods(file, messages);
  if (methods.empty()) return {};
  std::erase_if(methods, [&file](il::Token method) { return !file.assembly().has_body(method); });
  if (methods.empty()) {
    messages.hint(
        fmt::format("{} has no body: it is abstract, or implemented outside IL", options.quoted_patterns()));
    return {};
  }

  const jit::MethodCompiler compiler(file, compiling.type_arguments);
  jit::Compiled compiled = compiler.compile(
      methods, compiling.tiers == TierChoice::optimized ? jit::Tier::optimized : jit::Tier::first);
  JitResult result{.listings = std::move(compiled.listings), .runtime_version = compiler.runtime_version()};
  if (compiling.tiers == TierChoice::both) {
    const jit::Listings optimized = compiler.compile(methods, jit::Tier::optimized).listings;
    result.differences = jit::compare_tiers(result.listings, optimized);
    result.listings.insert(result.listings.end(), optimized.begin(), optimized.end());
  }
  warn_of_failures(compiled.failures, result, messages);
  if (result.listings.empty() && compiled.failures.empty())
    messages.hint("the runtime did not give the method to the JIT, as when it has its own code for it");
  result.remark_on_listings(messages);
  return result;
}

JitResult list_running_program(const std::vector<std::string>& words, const ListingOptions& options,
                               const std::function<void(const jit::Listing&)>& on_listing,
                               Messages& messages) {
  JitResult result;
  const ProgramEnd end = jit::follow_program(words, options.patterns, [&](jit::Listing listing) {
    on_listing(result.listings.emplace_back(std::move(listing)));
  });
  if (end.code != 0) messages.note(fmt::format("the program ended with the code {}", end.code));
  if (result.listings.empty()) {
    messages.hint(
        fmt::format("the JIT compiled no method that matches {}, in that upper and lower case. It was never "
                    "called, or was inlined, or ran precompiled (DOTNET_ReadyToRun=0 prevents that); or the "
                    "program does not run on .NET 8 or later",
                    options.quoted_patterns()));
  }
  note_methods_left_at_first_tier(result.listings, messages);
  result.remark_on_listings(messages);
  return result;
}

}  // namespace pvanalyze

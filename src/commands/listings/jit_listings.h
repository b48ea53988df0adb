// The three ways in which `asm` gets listings from the JIT. Each says why, if it gets none.
#pragma once

#include <string>
#include <vector>

#include "jit_report.h"
#include "listing_options.h"
#include "pvanalyze/listings/jit/method_compiler.h"

namespace pvanalyze {

enum class TierChoice : uint8_t { first, optimized, both };

struct CompileOptions {
  TierChoice tiers = TierChoice::optimized;
  std::vector<std::string> type_arguments;
};

JitResult list_saved_output(const std::string& path, Bytes content, const ListingOptions& options,
                            Messages& messages);

JitResult list_assembly(const il::AssemblyFile& file, const ListingOptions& options,
                        const CompileOptions& compiling, Messages& messages);

// `on_listing` gets each as soon as it is there.
JitResult list_running_program(const std::vector<std::string>& words, const ListingOptions& options,
                               const std::function<void(const jit::Listing&)>& on_listing,
                               Messages& messages);

}  // namespace pvanalyze

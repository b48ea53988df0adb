// Starts a program, and gives each listing of its JIT as soon as it is complete.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pvanalyze/base/child_process.h"
#include "pvanalyze/listings/jit/jit_output.h"
#include "pvanalyze/listings/method_pattern.h"

namespace pvanalyze::jit {

// Returns when the program has ended. Its output goes to our standard error. Ctrl+C is passed on to it, and a
// second one kills it. Throws InputError if it cannot be started.
ProgramEnd follow_program(const std::vector<std::string>& words, const MethodPatterns& patterns,
                          const std::function<void(Listing)>& on_listing);

}  // namespace pvanalyze::jit

// Finds the methods that the compiler made from one that was written: its lambdas, local functions and state
// machines. Their names do not tell overloads apart, so the tokens in the bodies are followed.
#pragma once

#include <vector>

#include "pvanalyze/listings/method_pattern.h"
#include "pvanalyze/symbols/il/assembly.h"

namespace pvanalyze::il {

// The methods that the patterns choose, each followed by those that were made from it. None is there twice.
std::vector<Token> find_methods(const Assembly& assembly, const MethodPatterns& patterns);

}  // namespace pvanalyze::il

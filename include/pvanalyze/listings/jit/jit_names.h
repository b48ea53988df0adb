// Translates between the names that pvanalyze prints and takes, and those of the JIT.
#pragma once

#include <string>
#include <string_view>

#include "pvanalyze/listings/method_pattern.h"

namespace pvanalyze::jit {

// From "Shop.Cart`1[int]:Add(int):bool:this".
FrameName read_method_name(std::string_view name);

// A value for DOTNET_JitDisasm that chooses this method and its overloads.
std::string filter_for(const FrameName& method);

// One that chooses at least the methods that fit the patterns, if they are typed in the right case.
std::string filter_for(const MethodPatterns& patterns);

}  // namespace pvanalyze::jit

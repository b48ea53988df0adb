// What an assembly says about itself, and how much code it has.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/symbols/frame_name.h"
#include "pvanalyze/symbols/il/assembly.h"

namespace pvanalyze::il {

struct AssemblyName {
  std::string name;
  std::string version;
};

struct AssemblyFacts {
  AssemblyName identity;
  std::optional<std::string> framework;  // ".NETCoreApp,Version=v8.0"
  std::vector<AssemblyName> references;
  bool is_optimized = true;  // false if it tells the JIT not to optimise, as a Debug build does
  bool is_ready_to_run = false;
  bool is_reference_assembly = false;  // whose bodies are only placeholders
};

AssemblyFacts facts_of(const Assembly& assembly);

struct CodeTotals {
  uint64_t methods = 0;
  uint64_t bodies = 0;
  uint64_t code_bytes = 0;
  uint64_t instructions = 0;
  uint64_t clauses = 0;
  uint64_t damaged_bodies = 0;
};

// Throws InputError if the bodies overlap so much that listing them would never end.
CodeTotals totals_of(const Assembly& assembly);

struct MethodRow {
  Token token;
  FrameName name;
  std::optional<uint32_t> code_size;
};

struct TypeRow {
  Token token;
  FrameName name;
  std::vector<MethodRow> methods;
  uint64_t code_bytes = 0;
};

// Every type, with those of `methods` that are its own.
std::vector<TypeRow> contents_of(const Assembly& assembly, const std::vector<Token>& methods);

}  // namespace pvanalyze::il

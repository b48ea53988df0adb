// Has the JIT compile methods of an assembly without calling them. A small program of our own loads the
// assembly, so Main and static constructors do not run; module initializers do. Use it while an `Interrupts`
// exists, so that Ctrl+C leaves neither that program nor its files behind.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/listings/il/assembly_file.h"
#include "pvanalyze/listings/jit/dotnet.h"
#include "pvanalyze/listings/jit/jit_output.h"
#include "pvanalyze/symbols/frame_name.h"

namespace pvanalyze::jit {

enum class Tier : uint8_t { first, optimized };

struct Failure {
  FrameName method;
  std::string reason;
  bool is_generic = false;
};

struct Compiled {
  Listings listings;
  std::vector<Failure> failures;
};

// The assembly that does the work, for tests.
std::string compiling_program();

class MethodCompiler {
 public:
  // Each of `type_arguments` is a list such as "int,Shop.Item", whose last type also stands for any further
  // parameters. A generic method is compiled for each list, and without any for int and for reference types.
  // The file must outlive this object. Throws InputError.
  MethodCompiler(const il::AssemblyFile& file, std::vector<std::string> type_arguments);

  const std::string& runtime_version() const { return dotnet_.version(); }

  // The methods must have bodies. Throws InputError if the assembly cannot be loaded.
  Compiled compile(const std::vector<il::Token>& methods, Tier tier) const;

 private:
  struct Request {
    FrameName method;
    bool is_generic = false;
    size_t attempts = 0;
    std::string lines;  // for the program
  };

  Request request_for(il::Token method) const;
  std::string place_assembly() const;
  void run(const std::vector<Request>& requests, Tier tier, Compiled& compiled) const;

  const il::AssemblyFile& file_;
  std::vector<std::string> type_arguments_;
  TemporaryFolder folder_;
  TemporaryFolder bundle_folder_;  // apart, since all that lies beside our program is loaded with it
  Dotnet dotnet_;
  std::string program_path_;
  std::string assembly_place_;
};

}  // namespace pvanalyze::jit

// The installed .NET, which compiles the methods that are to be listed.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "pvanalyze/base/temporary_folder.h"

namespace pvanalyze::jit {

using Variables = std::map<std::string, std::string>;

class Dotnet {
 public:
  // Chooses the oldest runtime that can run a program for .NET `wanted_version`, and that gives listings.
  // The folder must outlive this object. Throws InputError if there is none.
  Dotnet(int wanted_version, const TemporaryFolder& folder);

  // "8.0.11"
  const std::string& version() const { return version_; }

  // Runs an assembly to its end, and returns what it printed. Throws InputError if the user interrupts it.
  std::string run(const std::vector<std::string>& assembly_and_arguments, const Variables& variables) const;

 private:
  std::string output_of(std::vector<std::string> arguments, const Variables& variables) const;

  const TemporaryFolder& folder_;
  std::string program_;
  std::string version_;
  std::string configuration_path_;
};

}  // namespace pvanalyze::jit

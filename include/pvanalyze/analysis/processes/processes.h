// The names and command lines of a trace's processes.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "pvanalyze/base/hash.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

struct Process {
  ProcessId id{};
  std::string name;  // "Process(123)" if the trace has none
  std::optional<std::string> command_line;
  std::optional<std::string> os;
  std::optional<std::string> architecture;
  // The program's own that it has mapped. In a machine-wide recording of Linux only these tell one `dotnet`
  // from another.
  std::set<std::string> assemblies;
  std::string first_assembly;  // of those, the one that was loaded first

  // Its name, but that of its entry assembly in place of "dotnet".
  std::string title() const;

  // By its id, or by part of its name, its command line or one of those assemblies.
  bool matches(std::string_view wanted) const;
};

// `/usr/bin/dotnet Shop.dll` gives "dotnet".
std::string name_from_command_line(std::string_view command_line);

class ProcessTable : Analyzer {
 public:
  explicit ProcessTable(Dispatcher& events);

  Process operator[](ProcessId id) const;

 private:
  HashMap<ProcessId, Process> processes_;
  HashMap<ProcessId, uint64_t> first_assemblies_addresses_;
};

}  // namespace pvanalyze

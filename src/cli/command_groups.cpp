#include "command_groups.h"

#include <algorithm>

#include "invocation.h"

namespace pvanalyze::cli {

std::vector<CommandGroup> command_groups() {
  const std::vector<std::pair<std::string_view, std::vector<std::string_view>>> questions{
      {"What is running, and how do I record it?", {"ps", "collect", "monitor"}},
      {"Where do I start?", {"summary", "info"}},
      {"Where does the CPU time go?", {"cpustacks", "calltree", "jitstats"}},
      {"What did the compiler and the JIT make of a method?", {"il", "asm"}},
      {"Where does the memory go?", {"gcstats", "alloc", "heap", "datas"}},
      {"What is slow, waiting or failing?", {"requests", "threadpool", "contention", "io", "exceptions"}},
      {"What happened when?", {"timeline", "snapshot", "counters", "events"}},
      {"Did it get better or worse?", {"diff"}}};

  std::vector<Definition> rest;
  for (const std::unique_ptr<Command>& command : all_commands()) rest.push_back(command->definition());
  std::vector<CommandGroup> groups;
  for (const auto& [question, names] : questions) {
    groups.push_back({question});
    for (const std::string_view name : names) {
      const auto found =
          std::find_if(rest.begin(), rest.end(), [name](const Definition& one) { return one.name == name; });
      if (found == rest.end()) continue;
      groups.back().commands.push_back(std::move(*found));
      rest.erase(found);
    }
  }
  groups.push_back({"What else is there?", std::move(rest)});
  return groups;
}

}  // namespace pvanalyze::cli

#include "pvanalyze/analysis/processes/processes.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/code_events.h"
#include "pvanalyze/schema/clr/process_events.h"
#include "pvanalyze/schema/finished/finished.h"
#include "pvanalyze/schema/kernel/process_events.h"
#include "pvanalyze/symbols/application.h"

namespace pvanalyze {
namespace {

bool is_own_assembly(std::string_view path) {
  const std::string_view name = file_name_of(path);
  return name.ends_with(".dll") && !name.starts_with("System.") && !name.starts_with("Microsoft.") &&
         path.find("/shared/Microsoft.") == std::string_view::npos;
}

}  // namespace

std::string Process::title() const {
  if (name != "dotnet") return name;
  if (command_line) return entry_assembly_of(*command_line);
  return first_assembly.empty() ? name : first_assembly;
}

bool Process::matches(std::string_view wanted) const {
  const bool is_number = wanted.find_first_not_of("0123456789") == std::string_view::npos;
  if (is_number) return wanted == std::to_string(number_of(id));
  const auto is_wanted = [wanted](const std::string& assembly) {
    return contains_ignoring_case(assembly, wanted);
  };
  return contains_ignoring_case(name, wanted) || contains_ignoring_case(command_line.value_or(""), wanted) ||
         std::any_of(assemblies.begin(), assemblies.end(), is_wanted);
}

std::string name_from_command_line(std::string_view command_line) {
  const bool quoted = command_line.starts_with('"');
  if (quoted) command_line.remove_prefix(1);
  return std::string(program_name_of(command_line.substr(0, command_line.find(quoted ? '"' : ' ', 1))));
}

ProcessTable::ProcessTable(Dispatcher& events) {
  events.on<clr::ProcessInfo>(
      [this](const Event& event, const clr::ProcessInfo& info) {
        Process& process = processes_[event.process];
        if (info.os) process.os = info.os->str();
        if (info.architecture) process.architecture = info.architecture->str();
        if (info.command_line.empty()) return;
        process.command_line = info.command_line.str();
        process.name = name_from_command_line(*process.command_line);
      },
      whole_trace);
  events.on<clr::ProcessNamed>(
      [this](const Event& event, const clr::ProcessNamed& named) {
        // Linux's own short names, such as "ksoftirqd/0", are no paths.
        const std::string name = named.name.str();
        const bool is_path = name.starts_with('/') || name.find('\\') != std::string::npos;
        if (!name.empty()) processes_[event.process].name = is_path ? program_name_of(name) : name;
      },
      whole_trace);
  events.on<clr::NativeMapping>(
      [this](const Event& event, const clr::NativeMapping& mapping) {
        const std::string path = mapping.path.str();
        if (!is_own_assembly(path)) return;
        Process& process = processes_[event.process];
        process.assemblies.emplace(file_name_of(path));
        // Linux maps each file below the earlier ones.
        uint64_t& highest = first_assemblies_addresses_[event.process];
        if (mapping.start > highest) process.first_assembly = program_name_of(path);
        highest = std::max(highest, mapping.start);
      },
      whole_trace);
  finished::on<finished::Process>(events, [this](const Event& event, const finished::Process& told) {
    Process& process = processes_[event.process];
    process.name = told.process_name;
    if (!told.command_line.empty()) process.command_line = told.command_line;
  });
  // A command line may name another file than the one that runs, so the name does not come from it.
  events.on<kernel::ProcessDescribed>(
      [this](const Event& event, const kernel::ProcessDescribed& described) {
        Process& process = processes_[event.process];
        const std::string file_name = described.file_name.str();
        if (!file_name.empty()) process.name = file_name.substr(0, file_name.rfind('.'));
        if (described.command_line && !described.command_line->empty()) {
          process.command_line = described.command_line->str();
        }
      },
      whole_trace);
}

Process ProcessTable::operator[](ProcessId id) const {
  const auto found = processes_.find(id);
  Process process = found == processes_.end() ? Process() : found->second;
  process.id = id;
  if (process.name.empty() && id == no_process) process.name = "an unknown process";
  if (process.name.empty()) process.name = fmt::format("Process({})", number_of(id));
  return process;
}

}  // namespace pvanalyze

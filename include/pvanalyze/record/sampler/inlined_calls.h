// Stores which inlined methods the sampled instructions belong to. The runtime tells only their tokens, so
// their names come from the process's assemblies.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "pvanalyze/base/process_code.h"
#include "pvanalyze/record/added_events.h"
#include "pvanalyze/record/sampler/inline_tree.h"
#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze::record {

class InlinedCalls {
 public:
  // The program must be started with DOTNET_RichDebugInfo=1, and the session needs these.
  static constexpr std::string_view providers =
      "Microsoft-Windows-DotNETRuntimePrivate:0x40000:4,Microsoft-Windows-DotNETRuntime:0x4000080018:5";

  explicit InlinedCalls(ProcessCode& process);
  ~InlinedCalls();

  void follow(Dispatcher& runtime_events);

  // Adds the events for the instruction at that address, unless it has done so before.
  void describe(uint64_t address, Instant time, AddedEvents& events);

 private:
  struct NamingAssembly;

  struct Compilation {
    uint64_t method_id = 0;
    uint64_t start = 0;
    uint32_t size = 0;
    std::string tree_data;  // as far as it has come
  };

  struct Host {
    uint64_t method_id = 0;
    uint64_t start = 0;
    InlineTree tree;
    std::set<uint32_t> described;  // stretches, by their beginning
  };

  struct Method {
    uint64_t type_id = 0;
    uint32_t token = 0;
    bool is_described = false;
  };

  void follow_trees(Dispatcher& runtime_events);
  void follow_names(Dispatcher& runtime_events);
  void describe_method(uint64_t method_id, Instant time, AddedEvents& events);
  const NamingAssembly* assembly_of(uint64_t module_id);

  ProcessCode& process_;
  HashMap<ThreadId, Compilation> compiling_;
  std::map<uint64_t, Host> hosts_;  // by the end of their code
  HashMap<uint64_t, Method> methods_;
  HashMap<uint64_t, uint64_t> modules_of_types_;
  HashMap<uint64_t, std::string> module_paths_;
  std::map<std::string, std::unique_ptr<NamingAssembly>> assemblies_;  // by path; null if it cannot be read
};

}  // namespace pvanalyze::record

#include "pvanalyze/record/sampler/inlined_calls.h"

#include "pvanalyze/base/errors.h"
#include "pvanalyze/listings/il/token_names.h"
#include "pvanalyze/schema/clr/allocation_events.h"
#include "pvanalyze/schema/clr/code_events.h"
#include "pvanalyze/schema/clr/inlining_events.h"
#include "pvanalyze/schema/collector/sampler_events.h"

namespace pvanalyze::record {

struct InlinedCalls::NamingAssembly {
  explicit NamingAssembly(std::unique_ptr<Storage> mapped)
      : file(std::move(mapped)), assembly(file->bytes()) {}

  std::unique_ptr<Storage> file;
  il::Assembly assembly;
};

InlinedCalls::InlinedCalls(ProcessCode& process) : process_(process) {}
InlinedCalls::~InlinedCalls() = default;

void InlinedCalls::follow(Dispatcher& runtime_events) {
  follow_trees(runtime_events);
  follow_names(runtime_events);
}

void InlinedCalls::follow_trees(Dispatcher& runtime_events) {
  runtime_events.on<clr::MethodLoaded>([this](const Event& event, const clr::MethodLoaded& method) {
    constexpr size_t most_threads = 1000;  // Without the variable, nothing takes these out again.
    if (compiling_.size() > most_threads) compiling_.clear();
    const clr::MethodCode& code = method.code;
    compiling_[event.thread] = {code.method_id, code.start, code.size};
    for (auto older = hosts_.upper_bound(code.start);
         older != hosts_.end() && older->second.start < code.start + code.size;)
      older = hosts_.erase(older);
  });
  runtime_events.on<clr::RichDebugInfo>([this](const Event& event, const clr::RichDebugInfo& part) {
    const auto found = compiling_.find(event.thread);
    if (found == compiling_.end() || found->second.method_id != part.method_id) return;
    Compilation& method = found.value();
    method.tree_data += as_chars(part.data);
    if (!part.is_last_part) return;
    if (std::optional<InlineTree> tree =
            InlineTree::read(as_bytes(std::string_view(method.tree_data)), method.size))
      hosts_.insert_or_assign(method.start + method.size,
                              Host{method.method_id, method.start, std::move(*tree)});
    compiling_.erase(found);
  });
}

void InlinedCalls::follow_names(Dispatcher& runtime_events) {
  runtime_events.on<clr::MethodDetails>([this](const Event& /*event*/, const clr::MethodDetails& details) {
    if (metadata::Token::of(details.token).row == 0) return;  // A dynamic method is never inlined.
    Method& method = methods_[details.method_id];
    if (method.type_id != details.type_id || method.token != details.token)
      method = {details.type_id, details.token};
  });
  runtime_events.on<clr::BulkType>([this](const Event& /*event*/, const clr::BulkType& bulk) {
    bulk.types.for_each<clr::TypeModule>(bulk.count, [this](const clr::TypeModule& type) {
      modules_of_types_[type.type_id] = type.module_id;
    });
  });
  runtime_events.on<clr::ModuleNamed>([this](const Event& /*event*/, const clr::ModuleNamed& module) {
    module_paths_[module.id] = module.path.str();
  });
}

void InlinedCalls::describe(uint64_t address, Instant time, AddedEvents& events) {
  const auto found = hosts_.upper_bound(address);
  if (found == hosts_.end() || found->second.start > address) return;
  Host& host = found->second;
  const InlineTree::Stretch stretch = host.tree.stretch_at(static_cast<uint32_t>(address - host.start));
  if (stretch.calls.empty() || !host.described.insert(stretch.begin).second) return;
  uint32_t depth = 0;
  for (const auto& [method_id, il_offset] : stretch.calls) {
    describe_method(method_id, time, events);
    events.add(time, collector::InlinedCode{{},
                                            host.start + stretch.begin,
                                            stretch.end - stretch.begin,
                                            host.method_id,
                                            ++depth,
                                            method_id,
                                            il_offset});
  }
}

void InlinedCalls::describe_method(uint64_t method_id, Instant time, AddedEvents& events) {
  const auto method = methods_.find(method_id);
  if (method == methods_.end() || std::exchange(method.value().is_described, true)) return;
  const auto module = modules_of_types_.find(method->second.type_id);
  const NamingAssembly* const file =
      module == modules_of_types_.end() ? nullptr : assembly_of(module->second);
  const metadata::Token token = metadata::Token::of(method->second.token);
  if (file == nullptr || token.table != metadata::Table::method_def || !file->assembly.tables().has(token))
    return;
  const MethodName name = il::TokenNames(file->assembly).parts_of_method(token);
  events.add(time, collector::InlinedMethod{{},
                                            method_id,
                                            module->second,
                                            token.value(),
                                            std::string(name.type()),
                                            std::string(name.method()),
                                            std::string(name.signature())});
}

const InlinedCalls::NamingAssembly* InlinedCalls::assembly_of(uint64_t module_id) {
  const auto path = module_paths_.find(module_id);
  if (path == module_paths_.end()) return nullptr;
  const auto [entry, is_new] = assemblies_.try_emplace(path->second);
  try {
    if (std::unique_ptr<Storage> file = is_new ? process_.map_file(path->second, 0) : nullptr)
      entry->second = std::make_unique<NamingAssembly>(std::move(file));
  } catch (const InputError&) {
    return nullptr;  // Its inlined methods count as part of their callers.
  }
  return entry->second.get();
}

}  // namespace pvanalyze::record

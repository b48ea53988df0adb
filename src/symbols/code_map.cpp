#include "pvanalyze/symbols/code_map.h"

#include <algorithm>

#include "pvanalyze/symbols/application.h"
#include "pvanalyze/symbols/sampled_code.h"
#include "pvanalyze/symbols/source_lines.h"

namespace pvanalyze {
namespace {

constexpr std::string_view no_rundown_warning =
    "some frames have no names, because the trace has no rundown; end a recording with Enter or Ctrl+C, "
    "while the process still runs";
constexpr std::string_view no_methods_warning =
    "jitted frames have no names, because the trace does not list a .NET process's methods; record the "
    "runtime's JIT and Loader keywords, and its rundown";
constexpr std::string_view offsets_note =
    "a frame of a NativeAOT program that has no name in the trace is shown as module+offset; `addr2line -f "
    "-e PROGRAM.dbg OFFSET` names it, as does a debugger with the program's PDB";
constexpr std::string_view unnamed_jitted_note =
    "[jitted]!? is code made at run time for which the trace has no name; the recorder leaves some out, such "
    "as names with letters outside ASCII";
constexpr std::string_view unnamed_file_note =
    "module!? is native or precompiled code, whose names are in symbol files and not in the trace; .NET code "
    "has names if it is jitted, which DOTNET_ReadyToRun=0 forces (COMPlus_ZapDisable=1 on .NET Framework)";

}  // namespace

CodeMap::CodeMap(Dispatcher& events)
    : remarks_(events.remarks()),
      kept_bytes_(events.kept_bytes()),
      modules_(events),
      runtimes_(events),
      native_(events, modules_),
      sampled_(std::make_shared<SampledCode>(events, modules_)),
      lines_(std::make_shared<SourceLines>(events, *this)),
      compiled_(1) {
  functions_.intern(Function{ModuleId::unknown, FrameName::of_unnamed("?")});
  label(truncated_frame);
  events.on<clr::MethodLoaded>(
      [this](const Event& event, const clr::MethodLoaded& method) {
        if (!method.code.flags.is_jitted()) return;
        Space& space = spaces_[event.process];
        end_loaded(space, method.code, event.time_ms);
        space.loaded[method.code.start] = add(space, event.process, method.code);
      },
      whole_trace);
  events.on<clr::MethodUnloaded>(
      [this](const Event& event, const clr::MethodUnloaded& method) {
        Space& space = spaces_[event.process];
        end_loaded(space, method.code, event.time_ms);
        add(space, event.process, method.code, event.time_ms);
        ++epoch_;
      },
      whole_trace);
  events.on<clr::MethodListed>(
      [this](const Event& event, const clr::MethodListed& method) {
        Space& space = spaces_[event.process];
        add(space, event.process, method.code);
        space.has_rundown = true;
      },
      whole_trace);
}

// Returns the code's place in `space.managed`.
size_t CodeMap::add(Space& space, ProcessId process, const clr::MethodCode& code, double until_ms) {
  space.has_methods = true;
  const auto id = static_cast<BodyId>(compiled_.size());
  const MethodBody body{code.start, code.size, code.flags.is_jitted(), code.method_id,
                        0,          process,   code.flags.tier()};
  compiled_.push_back(
      {body, code.module_id, {code.naming.layout, kept_bytes_.keep(code.naming.bytes)}, code.token});
  return space.managed.add(code.start, code.start + code.size, id, until_ms);
}

// Whatever lay in that range is gone, even if the trace has no unload for it.
void CodeMap::end_loaded(Space& space, const clr::MethodCode& code, double time_ms) {
  auto next = space.loaded.lower_bound(code.start + code.size);
  while (next != space.loaded.begin()) {
    auto& older = space.managed[std::prev(next)->second];
    if (older.end <= code.start) break;
    older.until_ms = time_ms;
    next = space.loaded.erase(std::prev(next));
    ++epoch_;
  }
}

void CodeMap::resolve(ProcessId process, std::span<const uint64_t> addresses, double time_ms,
                      std::vector<Location>& locations) {
  Space& space = spaces_[process];
  locations.clear();
  for (const uint64_t address : addresses) {
    Known& known = space.known[address];
    if (time_ms <= known.after_ms || time_ms > known.until_ms)
      known = look_up(process, space, address, time_ms);
    locations.push_back({address, known.function, known.body, known.is_osr});
  }
}

// The statement after an accessor of the base library may have lost its offset, as in a `foreach` over a
// list. Then its code seems to be the accessor's.
bool CodeMap::follows_accessor(const Location& host, const Function& inlined) {
  if (lines() == nullptr || !modules_[inlined.module].name.starts_with("System.") ||
      !il::is_accessor(il::call_name(inlined.name.method())))
    return false;
  const std::optional<SourceLine>& likeliest = lines_->find(host);
  const std::optional<SourceLine>& calling = lines_->find(host, functions_.intern(inlined));
  return likeliest && calling && likeliest->number != calling->number;
}

void CodeMap::add_inlined(std::vector<Location>& locations, double time_ms) {
  for (auto host = locations.begin(); host != locations.end(); ++host) {
    if (host->body == BodyId::none) continue;
    const uint64_t instruction = host->address - (host->kind == AddressKind::return_address ? 1 : 0);
    std::vector<SampledCode::InlinedCall> calls = sampled_->inlined_at(*body(*host), instruction, time_ms);
    // The JIT does not mark where an inlined method ends within a statement. So a small getter of the base
    // library would seem to make the calls that follow it.
    const auto may_be_caller = [this](const SampledCode::InlinedCall& call) {
      return !modules_[call.function.module].name.starts_with("System.");
    };
    if (host->kind == AddressKind::return_address)
      calls.erase(calls.begin(), std::find_if(calls.begin(), calls.end(), may_be_caller));
    if (!calls.empty() && follows_accessor(*host, calls.back().function)) calls.clear();
    for (auto& [function, il_offset] : calls) {
      function.name = function.name.inlined_in(functions_[host->function].name);
      const Location inlined{
          .function = functions_.intern(function), .kind = AddressKind::inlined, .il_offset = il_offset};
      host = std::next(locations.insert(host, inlined));
    }
  }
}

void CodeMap::find_native_symbols_in(const std::vector<std::string>& folders) {
  sampled_->look_in(folders);
}

bool CodeMap::can_name(ProcessId process) const {
  const Space* const space = spaces_.find(process);
  if (space != nullptr && space->has_rundown) return true;
  // A process that ends during a machine-wide recording has no rundown, but then it has each method's unload.
  const bool has_methods = space != nullptr && space->has_methods;
  const bool jits = !runtimes_[process].kind.empty() && !runtimes_[process].gap_in(RuntimeFeature::jit);
  if (native_.has_symbols() || native_.has_images()) return native_.has_symbols() || has_methods || !jits;
  return native_.describes(process);
}

SourceLines* CodeMap::lines() const {
  return lines_->has_any() ? lines_.get() : nullptr;
}

bool CodeMap::is_application(FunctionId id) const {
  const Function& function = functions_[id];
  if (function.name.kind() == FrameName::Kind::symbol && is_assembly(function.module))
    return is_native_aot_application(function.name.method());
  return pvanalyze::is_application(modules_[function.module], function.name);
}

const MethodBody* CodeMap::body(const Location& location) const {
  return location.body == BodyId::none ? nullptr : &compiled_[index_of(location.body)].body;
}

CodeMap::Known CodeMap::look_up(ProcessId process, Space& space, uint64_t address, double time_ms) {
  const auto managed = space.managed.find(address, time_ms);
  const NativeCode::Answer native = native_.find(process, address, time_ms);
  Known known{FunctionId::unnamed, BodyId::none, native.is_osr, std::max(managed.after_ms, native.after_ms),
              std::min(managed.until_ms, native.until_ms)};
  if (managed.item == nullptr) {
    if (const std::optional<FunctionId> sampled =
            find_sampled(address, time_ms, native.function.has_value())) {
      known.function = *sampled;
      return known;
    }
    // What the symbols of a NativeAOT program leave out are helpers of its runtime, and count as stubs.
    if (native.function && !sampled_->has_symbols_at(address, time_ms))
      known.function = functions_.intern(*native.function);
    explain_unnamed(process, known.function);
    return known;
  }
  Compiled& method = compiled_[index_of(*managed.item)];
  if (method.function == FunctionId::unnamed) {
    ModuleId module = modules_.find(process, method.module_id, time_ms);
    // Without a rundown no event names the modules that were loaded before the recording, but a symbol may.
    const bool has_symbol = native.function && native.function->name.kind() == FrameName::Kind::method;
    if (has_symbol && modules_[module].path.empty()) module = native.function->module;
    read_name(method, module);
  }
  known.function = method.function;
  known.body = *managed.item;
  return known;
}

// An address in an assembly is left to the rundown. What that does not name is a stub.
std::optional<FunctionId> CodeMap::find_sampled(uint64_t address, double time_ms, bool has_other_name) {
  const std::optional<Function> function = sampled_->function_at(address, time_ms);
  if (!function) return std::nullopt;
  const bool is_in_assembly = modules_[function->module].path.ends_with(".dll");
  if (function->name.kind() == FrameName::Kind::unnamed && (has_other_name || is_in_assembly))
    return std::nullopt;
  return functions_.intern(*function);
}

void CodeMap::read_name(Compiled& method, ModuleId module) {
  const auto naming = method.naming.read<clr::MethodNaming>();
  if (!naming)
    return remarks_.warn("shortPayloads", "a method stays unnamed, because its event ends within its name");
  method.body.code_version = naming->code_version.value_or(0);
  const MethodName name(naming->name);
  const NameDialect dialect = runtimes_[method.body.process].dialect;
  std::optional<size_t> name_space_size;
  if (dialect == NameDialect::mono) name_space_size = mono_name_space_size(method.module_id, name.type());
  method.function = functions_.intern(Function{
      module, FrameName::of_method(modules_[module].name, name, dialect, name_space_size), method.token});
}

// In "System.Threading.Tasks.Task.DelayPromise", only other methods of the module show that Task is a type.
size_t CodeMap::mono_name_space_size(uint64_t module_id, std::string_view type) {
  if (types_.empty()) {
    for (size_t id = 1; id < compiled_.size(); ++id) {
      const Compiled& other = compiled_[id];
      const std::string its_type =
          other.naming.read<clr::MethodNaming>().value_or(clr::MethodNaming()).name.type.str();
      const size_t name_space = name_space_of(its_type).size();
      types_.emplace(other.module_id, its_type.substr(0, its_type.find_first_of(".<", name_space + 1)));
    }
  }
  std::string_view name_space = name_space_of(type);
  for (std::string_view outer = name_space; !outer.empty(); outer = name_space_of(outer)) {
    if (types_.contains({module_id, std::string(outer)})) name_space = name_space_of(outer);
  }
  return name_space.size();
}

void CodeMap::explain_unnamed(ProcessId process, FunctionId function) {
  const FrameName& name = functions_[function].name;
  if (name.kind() != FrameName::Kind::unnamed) return;
  const bool is_in_module = function != FunctionId::unnamed;
  if (!is_in_module && can_name(process)) return;
  std::string_view text = native_.has_images() ? no_methods_warning : no_rundown_warning;
  if (is_in_module) text = name.module() == jitted_module ? unnamed_jitted_note : unnamed_file_note;
  if (name.method().starts_with("0x")) text = offsets_note;
  if (said_.insert(text).second) remarks_.warn(is_in_module ? "" : "unnamedFrames", std::string(text));
}

}  // namespace pvanalyze

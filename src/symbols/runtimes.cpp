#include "pvanalyze/symbols/runtimes.h"

#include <algorithm>
#include <array>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/code_events.h"
#include "pvanalyze/schema/clr/process_events.h"
#include "pvanalyze/schema/kernel/process_events.h"

namespace pvanalyze {
namespace {

constexpr auto gaps_of_mono = std::to_array<RuntimeTraits::Gap>({
    {RuntimeFeature::gc_events,
     "Mono reports its GCs only through its own profiler provider, which `events` can list"},
    {RuntimeFeature::allocation_events,
     "Mono reports allocations only through its own profiler provider, which `events` can list"},
    {RuntimeFeature::datas, "Mono's garbage collector has no DATAS"},
    {RuntimeFeature::heap_snapshots,
     "Mono reports its heap only to dotnet-gcdump, in a form that is not read here"},
});

constexpr auto gaps_of_native_aot = std::to_array<RuntimeTraits::Gap>({
    {RuntimeFeature::jit, "a NativeAOT program is compiled when it is built, and has no JIT"},
});

constexpr auto gaps_of_framework = std::to_array<RuntimeTraits::Gap>({
    {RuntimeFeature::datas, ".NET Framework's garbage collector has no DATAS"},
    {RuntimeFeature::counters,
     ".NET Framework keeps its counters in Windows, and does not write them as events"},
});

constexpr RuntimeTraits unknown_runtime{};
constexpr RuntimeTraits core_clr_runtime{.kind = "CoreCLR", .managed_lock_owners_from = 11};
constexpr RuntimeTraits mono_runtime{.kind = "Mono",
                                     .title = "Mono",
                                     .dialect = NameDialect::mono,
                                     .samples_idle_threads = false,
                                     .version_is_in_library_fields = true,
                                     .gaps = gaps_of_mono};
constexpr RuntimeTraits native_aot_runtime{
    .kind = "NativeAOT", .title = "NativeAOT", .managed_lock_owners_from = 0, .gaps = gaps_of_native_aot};
constexpr RuntimeTraits framework_runtime{
    .kind = "Framework", .title = ".NET Framework", .gaps = gaps_of_framework, .recorder = "PerfView or WPR"};

// What shows a runtime: its bit in the field Sku of its start event, or its library among a process's files.
struct RuntimeSign {
  const RuntimeTraits* traits;
  uint16_t sku;
  std::array<std::string_view, 2> libraries;
};

constexpr auto runtime_signs = std::to_array<RuntimeSign>({
    {&mono_runtime, 4, {"libmonosgen-2.0.so", "mono-2.0-sgen.dll"}},
    {&core_clr_runtime, 2, {"libcoreclr.so", "coreclr.dll"}},
    {&framework_runtime, 1, {"clr.dll", "mscorwks.dll"}},
});

}  // namespace

std::optional<std::string_view> RuntimeTraits::gap_in(RuntimeFeature feature) const {
  for (const Gap& gap : gaps) {
    if (gap.feature == feature) return gap.reason;
  }
  return std::nullopt;
}

RuntimeTable::RuntimeTable(Dispatcher& events, Scope scope) {
  const Interest interest{Delivery::each, scope};
  events.on<clr::RuntimeInformation>(
      [this](const Event& event, const clr::RuntimeInformation& runtime) {
        const auto* const sign =
            std::find_if(runtime_signs.begin(), runtime_signs.end(),
                         [&](const RuntimeSign& s) { return (runtime.sku & s.sku) != 0; });
        if (sign != runtime_signs.end()) found_[event.process] = {sign->traits, runtime.major};
      },
      interest);
  events.on<clr::ModuleNamed>(
      [this](const Event& event, const clr::ModuleNamed& module) {
        if (module.is_native_aot_image() && found_.find(event.process) == nullptr)
          found_[event.process] = {&native_aot_runtime};
      },
      interest);
  events.on<clr::NativeMapping>(
      [this](const Event& event, const clr::NativeMapping& file) {
        learn_from_library(event.process, file.path.str());
      },
      interest);
  events.on<kernel::Image>(
      [this](const Event& event, const kernel::Image& file) {
        learn_from_library(event.process, file.path.str());
      },
      interest);
}

void RuntimeTable::learn_from_library(ProcessId process, std::string_view path) {
  if (found_.find(process) != nullptr) return;
  const auto is_file = [file = file_name_of(path)](std::string_view library) {
    return file.size() == library.size() && equals_ignoring_case(file, library);
  };
  for (const RuntimeSign& sign : runtime_signs) {
    if (std::any_of(sign.libraries.begin(), sign.libraries.end(), is_file)) found_[process] = {sign.traits};
  }
}

const RuntimeTraits& RuntimeTable::operator[](ProcessId process) const {
  const Found* const found = found_.find(process);
  return found == nullptr ? unknown_runtime : *found->traits;
}

uint16_t RuntimeTable::major_version(ProcessId process) const {
  const Found* const found = found_.find(process);
  return found == nullptr ? 0 : found->major_version;
}

const RuntimeTraits& RuntimeTable::common() const {
  const RuntimeTraits* shared = nullptr;
  for (const auto& [process, found] : found_) {
    if (shared != nullptr && shared != found.traits) return unknown_runtime;
    shared = found.traits;
  }
  return shared == nullptr ? unknown_runtime : *shared;
}

}  // namespace pvanalyze

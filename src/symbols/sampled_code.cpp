#include "pvanalyze/symbols/sampled_code.h"

#include <filesystem>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/file.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/symbols/elf/debug_files.h"

namespace pvanalyze {
namespace {

std::unique_ptr<Storage> map_regular_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(system::to_path(path), ignored)) return nullptr;
  try {
    return File::open_to_read(path).map();
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace

SampledCode::SampledCode(Dispatcher& events, ModuleTable& modules) : modules_(modules) {
  events.on<collector::NativeModule>(
      [this](const Event& event, const collector::NativeModule& stored) {
        constexpr std::string_view deleted = " (deleted)";
        const std::string path =
            stored.path.substr(0, stored.path.size() - (stored.path.ends_with(deleted) ? deleted.size() : 0));
        const ModuleId module = modules_.add({std::string(program_name_of(path)), path});
        images_.add(stored.start, stored.end, {module, stored.load_bias, stored.build_id}, -event.time_ms);
      },
      whole_trace);
  events.on<collector::NativeFunction>(
      [this](const Event& event, const collector::NativeFunction& function) {
        unsorted_functions_.emplace_back(event.time_ms, function);
      },
      whole_trace);
  events.on<collector::InlinedMethod>(
      [this](const Event& /*event*/, const collector::InlinedMethod& method) {
        inlined_methods_[method.method_id] = method;
      },
      whole_trace);
  events.on<collector::InlinedCode>(
      [this](const Event& /*event*/, const collector::InlinedCode& code) {
        InlinedRange& range = inlined_ranges_[{code.host_method_id, code.start}];
        range.end = code.start + code.size;
        range.levels[code.depth] = code;
      },
      whole_trace);
}

// A module's event can be later than the first stack in it.
SampledCode::Image* SampledCode::image_at(uint64_t address, double time_ms) {
  const auto found = images_.find(address, -time_ms);
  if (found.item != nullptr || found.after_ms == -forever_ms) return found.item;
  return images_.find(address, found.after_ms).item;
}

void SampledCode::sort_functions() {
  for (auto& [time_ms, function] : std::exchange(unsorted_functions_, {})) {
    if (Image* const image = image_at(function.start, time_ms))
      image->functions[function.end] = {function.start, std::move(function.text)};
  }
}

std::optional<Function> SampledCode::function_at(uint64_t address, double time_ms) {
  sort_functions();
  const Image* const image = image_at(address, time_ms);
  if (image == nullptr) return std::nullopt;
  const std::string& module_name = modules_[image->module].name;
  const auto stored = image->functions.upper_bound(address);
  if (stored != image->functions.end() && stored->second.first <= address)
    return Function{image->module, FrameName::of_symbol(module_name, stored->second.second)};
  ElfFile* const file = debug_file_of(*image);
  const std::optional<ElfFunction> function =
      file == nullptr ? std::nullopt : file->function_at(address - image->load_bias);
  return Function{image->module, function ? FrameName::of_symbol(module_name, function->name)
                                          : FrameName::of_unnamed(module_name)};
}

bool SampledCode::has_symbols_at(uint64_t address, double time_ms) {
  sort_functions();
  const Image* const image = image_at(address, time_ms);
  return image != nullptr && (!image->functions.empty() || debug_file_of(*image) != nullptr);
}

ElfFile* SampledCode::debug_file_of(const Image& image) {
  const auto [entry, is_new] = debug_files_.try_emplace(image.build_id);
  if (is_new)
    entry->second = find_debug_file(modules_[image.module].path, image.build_id, folders_, map_regular_file);
  return entry->second.get();
}

std::vector<SampledCode::InlinedCall> SampledCode::inlined_at(const MethodBody& body, uint64_t address,
                                                              double time_ms) const {
  auto range = inlined_ranges_.upper_bound({body.method_id, address});
  if (range == inlined_ranges_.begin()) return {};
  --range;
  if (range->first.first != body.method_id || address >= range->second.end) return {};
  std::vector<InlinedCall> calls;
  for (auto level = range->second.levels.rbegin(); level != range->second.levels.rend(); ++level) {
    const auto named = inlined_methods_.find(level->second.method_id);
    if (named == inlined_methods_.end()) continue;
    const collector::InlinedMethod& method = named->second;
    const ModuleId module = modules_.find(body.process, method.module_id, time_ms);
    const MethodName name(method.type, method.method, method.signature);
    calls.push_back(
        {{module, FrameName::of_method(modules_[module].name, name), method.token}, level->second.il_offset});
  }
  return calls;
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/stacks/sample_frames.h"

#include <algorithm>

#include "pvanalyze/symbols/application.h"

namespace pvanalyze {
namespace {

// A NativeAOT program has the runtime in its own file: its helpers, and C++.
bool is_managed_frame(const Location& location, ProcessId process, const CodeMap& code) {
  const Function& function = code.function(location.function);
  const FrameName& name = function.name;
  if (name.kind() == FrameName::Kind::method) return true;
  if (code.runtime(process).kind != "NativeAOT" || !code.is_assembly(function.module)) return false;
  return name.kind() != FrameName::Kind::symbol || is_native_aot_method(name.method());
}

}  // namespace

void fold_native_frames(std::vector<Location>& locations, ProcessId process, CodeMap& code) {
  const auto is_unknown = [](const Location& location) { return location.function == FunctionId::unnamed; };
  if (code.can_name(process)) std::erase_if(locations, is_unknown);

  const auto is_managed = [&](const Location& location) { return is_managed_frame(location, process, code); };
  const auto outermost = std::find_if(locations.rbegin(), locations.rend(), is_managed);
  // Without a rundown, the frames that have no names may be managed ones.
  if (outermost != locations.rend() && std::none_of(locations.rbegin(), outermost, is_unknown))
    locations.erase(outermost.base(), locations.end());

  const auto are_one = [&code](const Location& a, const Location& b) {
    return a.function == b.function && code.function(a.function).name.kind() == FrameName::Kind::unnamed;
  };
  locations.erase(std::unique(locations.begin(), locations.end(), are_one), locations.end());
}

void add_marks(std::vector<Location>& locations, SampleMarks marks, ProcessId process, CodeMap& code) {
  const auto caller = std::find_if(locations.begin(), locations.end(), [&](const Location& location) {
    return is_managed_frame(location, process, code);
  });
  const bool is_in_jit = std::any_of(locations.begin(), caller, [&code](const Location& location) {
    return code.function(location.function).name.module() == "libclrjit.so";
  });
  if (marks.work == RuntimeWork::none && is_in_jit) marks.work = RuntimeWork::jit;

  // The runtime's frames are worth showing under the mark only if they have names.
  if (marks.work != RuntimeWork::none && (caller != locations.begin() || locations.empty())) {
    const bool keeps_frames = std::none_of(locations.begin(), caller, [&code](const Location& location) {
      const FrameName& name = code.function(location.function).name;
      return name.kind() == FrameName::Kind::unnamed && !name.module().starts_with("libc.so");
    });
    const auto place = keeps_frames ? caller : locations.erase(locations.begin(), caller);
    locations.insert(place, {0, code.label(marks.work == RuntimeWork::gc ? gc_frame : jit_frame)});
  }
  if (marks.system_time == SystemTime::none) return;
  const bool is_estimate = marks.system_time == SystemTime::estimated;
  locations.insert(locations.begin(), {0, code.label(is_estimate ? estimated_kernel_frame : kernel_frame)});
}

}  // namespace pvanalyze

// What `collect` stored about the code that the kernel's samples passed through: native modules, their
// functions, and inlined methods. Ask only after the pass.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "pvanalyze/schema/collector/sampler_events.h"
#include "pvanalyze/symbols/elf/elf_file.h"
#include "pvanalyze/symbols/modules.h"
#include "pvanalyze/symbols/range_index.h"

namespace pvanalyze {

class SampledCode : Analyzer {
 public:
  SampledCode(Dispatcher& events, ModuleTable& modules);

  // Functions that the trace does not name are then looked for in the files of the same build in these
  // folders.
  void look_in(std::vector<std::string> folders) { folders_ = std::move(folders); }

  // Nothing outside the modules. It is unnamed if only its module is known.
  std::optional<Function> function_at(uint64_t address, double time_ms);
  // Whether any function of the module at that address has a name.
  bool has_symbols_at(uint64_t address, double time_ms);

  struct InlinedCall {
    Function function;
    uint32_t il_offset = 0;
  };

  // The methods that were inlined at that instruction of the body, innermost first.
  std::vector<InlinedCall> inlined_at(const MethodBody& body, uint64_t address, double time_ms) const;

 private:
  struct Image {
    ModuleId module{};
    uint64_t load_bias = 0;
    std::string build_id;
    std::map<uint64_t, std::pair<uint64_t, std::string>> functions;  // their starts and names, by their ends
  };

  struct InlinedRange {
    uint64_t end = 0;
    std::map<uint32_t, collector::InlinedCode> levels;  // by depth
  };

  Image* image_at(uint64_t address, double time_ms);
  void sort_functions();
  ElfFile* debug_file_of(const Image& image);

  ModuleTable& modules_;
  // An image holds from a time on, and the index finds what holds up to one. So its times are negated.
  RangeIndex<Image> images_;
  std::vector<std::pair<double, collector::NativeFunction>> unsorted_functions_;  // with their times
  HashMap<uint64_t, collector::InlinedMethod> inlined_methods_;
  std::map<std::pair<uint64_t, uint64_t>, InlinedRange> inlined_ranges_;  // by host method and start
  std::vector<std::string> folders_;
  std::map<std::string, std::unique_ptr<ElfFile>> debug_files_;  // by build id
};

}  // namespace pvanalyze

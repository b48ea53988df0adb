// Which .NET runtime each process ran on, and how the runtimes differ. Analyzers ask a runtime's traits, and
// never which one it is; the table is in runtimes.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/symbols/type_syntax.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

// What some runtimes lack.
enum class RuntimeFeature : uint8_t { gc_events, allocation_events, datas, heap_snapshots, jit, counters };

struct RuntimeTraits {
  // Why a runtime has nothing to show of a feature, however it is recorded.
  struct Gap {
    RuntimeFeature feature;
    std::string_view reason;
  };

  std::string_view kind;  // as in JSON; empty if the trace does not say
  std::string_view title = ".NET";
  NameDialect dialect = NameDialect::clr;
  bool samples_idle_threads = true;
  bool version_is_in_library_fields = false;  // and not in those of the virtual machine
  // From this version on, a lock's owner is given by its managed id and not by its TID.
  uint16_t managed_lock_owners_from = UINT16_MAX;
  std::span<const Gap> gaps;
  // How to record it, if dotnet-trace cannot.
  std::string_view recorder;

  std::optional<std::string_view> gap_in(RuntimeFeature feature) const;
};

class RuntimeTable : Analyzer {
 public:
  explicit RuntimeTable(Dispatcher& events, Scope scope = Scope::whole_trace);

  // Those of CoreCLR, without a `kind`, for a process that shows no runtime.
  const RuntimeTraits& operator[](ProcessId process) const;
  // 0 if it is not known.
  uint16_t major_version(ProcessId process) const;

  // The traits that all the .NET processes of the trace share, if they do.
  const RuntimeTraits& common() const;

 private:
  struct Found {
    const RuntimeTraits* traits = nullptr;
    uint16_t major_version = 0;
  };

  void learn_from_library(ProcessId process, std::string_view path);

  OrderedMap<ProcessId, Found> found_;
};

}  // namespace pvanalyze

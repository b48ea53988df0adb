#include "traits.h"

#include <array>

namespace pvanalyze::etl {
namespace {

constexpr std::string_view perfview_runtime_events = "PerfView collect /ClrEvents=Default";

// A heap snapshot is missing here, since PerfView saves that as a file of another kind.
constexpr auto perfview_recipes = std::to_array<Recipe>({
    {"events", "PerfView collect"},
    {"CPU samples", "PerfView collect /KernelEvents=Default"},
    {"GC", perfview_runtime_events},
    {"DATAS", perfview_runtime_events},
    {"JIT", perfview_runtime_events},
    {"allocations", perfview_runtime_events},
    {"exceptions", perfview_runtime_events},
    {"contention", perfview_runtime_events},
    {"thread pool", "PerfView collect /ThreadTime"},
    {"requests", "PerfView collect /ThreadTime /Providers=*Microsoft.AspNetCore.Hosting,*System.Net.Http"},
    {"counters", "PerfView collect /Providers=*System.Runtime:EventCounterIntervalSec=1"},
});

}  // namespace

SourceTraits traits_of_etw() {
  SourceTraits traits;
  traits.sampling = Sampling::kernel;
  traits.stack_top = StackTop::native_writer;
  traits.stack_limit = 192;
  traits.limit_counts_kernel_frames = false;
  traits.is_machine_wide = true;
  traits.recorder = "Windows";
  traits.buffer_option = "PerfView's /BufferSizeMB";
  traits.recipes = perfview_recipes;
  return traits;
}

}  // namespace pvanalyze::etl

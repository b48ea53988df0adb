#include "traits.h"

namespace pvanalyze::etl {

SourceTraits traits_of_etw() {
  SourceTraits traits;
  traits.stack_top = StackTop::native_writer;
  traits.stack_limit = 192;
  traits.limit_counts_kernel_frames = false;
  traits.is_machine_wide = true;
  traits.recorder = "Windows";
  traits.buffer_option = "PerfView's /BufferSizeMB";
  traits.is_from_windows_tracing = true;
  return traits;
}

}  // namespace pvanalyze::etl

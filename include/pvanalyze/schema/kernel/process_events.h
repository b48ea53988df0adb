// The Windows kernel's processes, and the executable files that they have mapped. Event::process is the
// process that the event is about.
//
// DCStart and DCStop events list what exists when the recording starts and ends. A file may have only one
// list.
#pragma once

#include "pvanalyze/schema/kernel/catalog.h"

namespace pvanalyze::kernel {

inline constexpr EventKey process_start{Group::process, 1};
inline constexpr EventKey process_stop{Group::process, 2};
inline constexpr EventKey image_load{Group::image, 10};
inline constexpr EventKey image_unload{Group::image, 2};

// Start, Stop, DCStart or DCStop.
struct ProcessDescribed : View<ProcessDescribed, process_start, process_stop, EventKey{Group::process, 3},
                               EventKey{Group::process, 4}> {
  clr::Text file_name;
  std::optional<clr::Text> command_line;

  void fields(auto& field) {
    field("ImageFileName", file_name);
    field("CommandLine", command_line);
  }
};

// Load, Unload, DCStart or DCStop. The kernel and its drivers are images of process 0. An image that is only
// listed or unloaded was there from the start.
struct Image : View<Image, image_load, image_unload, EventKey{Group::image, 3}, EventKey{Group::image, 4}> {
  uint64_t base;
  uint64_t size;
  clr::Text path;  // the kernel's: \Device\HarddiskVolume2\Windows\System32\ntdll.dll

  void fields(auto& field) {
    field("ImageBase", base);
    field("ImageSize", size);
    field("FileName", path);
  }
};

}  // namespace pvanalyze::kernel

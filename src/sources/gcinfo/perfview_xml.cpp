// GCProcess holds GCEvents, which holds a GCEvent for each GC. Any of a GCEvent's children can be missing.
#include <pugixml.hpp>

#include <algorithm>
#include <string>
#include <utility>

#include "fields.h"
#include "gc_file.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze::gcinfo {
namespace {

// A pause always has three decimals.
std::string_view decimal_mark_of(const pugi::xml_node& event) {
  constexpr std::string_view digits = "0123456789";
  std::string_view pause = event.attribute("PauseDurationMSec").value();
  pause = pause.substr(0, pause.find_last_not_of(digits) + 1);
  pause.remove_prefix(pause.find_last_of(digits) + 1);
  return pause.empty() ? "." : pause;
}

Fields attributes_of(const pugi::xml_node& node, std::string_view decimal_mark) {
  return {[node](const std::string& name) { return node.attribute(name.c_str()).value(); }, decimal_mark};
}

// False if a size is no number.
bool read_sizes(const pugi::xml_node& event, std::string_view mark, finished::Gc& gc) {
  size_t unreadable = 0;
  if (const pugi::xml_node heap_stats = event.child("HeapStats")) {
    const Fields stats = attributes_of(heap_stats, mark);
    auto& sizes = gc.sizes_after.emplace();
    gc.promoted = 0;
    for (size_t index = 0; index < sizes.size(); ++index) {
      sizes[index] = stats.size("GenerationSize" + std::to_string(index), unreadable);
      *gc.promoted += stats.size("TotalPromotedSize" + std::to_string(index), unreadable);
    }
  }
  for (const pugi::xml_node history : event.child("PerHeapHistories").children("PerHeapHistory")) {
    finished::Gc::Heap& heap = gc.heaps.emplace_back();
    for (const pugi::xml_node data : history.children("GenData"))
      heap.push_back(attributes_of(data, mark).generation(unreadable));
  }
  return unreadable == 0;
}

void read_gc_event(const pugi::xml_node& event, GcFile& file) {
  const std::string_view mark = decimal_mark_of(event);
  const Fields fields = attributes_of(event, mark);
  std::optional<finished::Gc> gc = fields.gc("GCNumber", "GCGeneration");
  const std::optional<double> pause_start_ms = fields.number("PauseStartRelativeMSec");
  if (!gc || !gc->pause_ms || !pause_start_ms || !read_sizes(event, mark, *gc)) return file.skip_gc();

  gc->pause_start_ms = *pause_start_ms;
  gc->cpu_ms = fields.number("GCCpuMSec");
  if (const std::optional<double> peak_mb = fields.number("SizePeakMB"))
    gc->size_before = *peak_mb * bytes_per_mb;
  gc->heap_count = attributes_of(event.child("GlobalHeapHistory"), mark).count("NumHeaps");

  const double start_ms = fields.number("GCStartRelativeMSec").value_or(*pause_start_ms);
  const double end_ms =
      std::max(*pause_start_ms + *gc->pause_ms, start_ms + fields.number("GCDurationMSec").value_or(0));
  if (const std::optional<double> allocated_mb = fields.signed_number("AllocedSinceLastGC"))
    file.add_allocated(start_ms, *allocated_mb * bytes_per_mb);
  file.add_gc(start_ms, end_ms, std::move(*gc));
}

}  // namespace

void read_perfview_xml(std::string_view text, GcFile& file) {
  pugi::xml_document document;
  const bool is_whole =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  const pugi::xml_node process = document.find_node(
      [](const pugi::xml_node& node) { return std::string_view(node.name()) == "GCProcess"; });
  pugi::xml_node events = process.child("GCEvents");
  if (!is_whole) events.remove_child(events.last_child());  // The break may lie in it.
  file.contents().damage.truncated = !is_whole || process.empty();
  file.contents().damage.second_trace = !process.next_sibling("GCProcess").empty();

  const Fields fields = attributes_of(process, decimal_mark_of(events.child("GCEvent")));
  file.set_process(fields.count("ProcessID"), fields.text("Process"), fields.text("CommandLine"));
  for (const pugi::xml_node event : events.children("GCEvent")) read_gc_event(event, file);
  file.contents().note("the allocated total is PerfView's estimate; it misses what came after the last GC");
}

}  // namespace pvanalyze::gcinfo

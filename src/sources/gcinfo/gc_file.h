// Collects what a .gcinfo file holds, whichever tool wrote it, and tells what it lacks.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "pvanalyze/schema/finished/gc.h"
#include "pvanalyze/sources/finished_source.h"

namespace pvanalyze::gcinfo {

class GcFile {
 public:
  FinishedFile& contents() { return file_; }

  void set_process(std::optional<uint32_t> id, std::string_view name, std::string_view command_line);
  void add_gc(double start_ms, double end_ms, finished::Gc gc);
  void skip_gc() { ++file_.damage.damaged_blocks; }
  // An estimate can be negative, to correct earlier ones. It is taken off those that follow.
  void add_allocated(double time_ms, double bytes);

  // Throws InputError if it has no GC, and something is wrong with it.
  FinishedFile finish();

 private:
  FinishedFile file_;
  std::vector<uint32_t> gc_numbers_;
  double overestimated_bytes_ = 0;
};

void read_perfview_xml(std::string_view text, GcFile& file);
void read_insights_json(std::string_view text, GcFile& file);

}  // namespace pvanalyze::gcinfo

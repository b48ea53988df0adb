#include "gc_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze::gcinfo {

void GcFile::set_process(std::optional<uint32_t> id, std::string_view name, std::string_view command_line) {
  if (id) file_.header.process = ProcessId{*id};
  finished::Process process;
  process.process_name = from_utf8(as_bytes(trim(name)));
  process.command_line = from_utf8(as_bytes(trim(command_line)));
  file_.add(0, std::move(process));
}

void GcFile::add_gc(double start_ms, double end_ms, finished::Gc gc) {
  file_.duration_ms = std::max({file_.duration_ms, start_ms, end_ms});
  gc_numbers_.push_back(gc.number);
  file_.add(start_ms, std::move(gc));
}

void GcFile::add_allocated(double time_ms, double bytes) {
  file_.duration_ms = std::max(file_.duration_ms, time_ms);
  finished::Allocated allocated;
  allocated.bytes = std::max(0.0, bytes - overestimated_bytes_);
  overestimated_bytes_ = std::max(0.0, overestimated_bytes_ - bytes);
  file_.add(time_ms, std::move(allocated));
}

FinishedFile GcFile::finish() {
  if (gc_numbers_.empty()) {
    if (!file_.damage.truncated && file_.damage.damaged_blocks == 0) return std::move(file_);
    throw InputError(
        "it is a .gcinfo file that is cut short or damaged before its first whole GC; get a new copy");
  }
  std::sort(gc_numbers_.begin(), gc_numbers_.end());
  gc_numbers_.erase(std::unique(gc_numbers_.begin(), gc_numbers_.end()), gc_numbers_.end());
  const uint64_t expected = uint64_t{gc_numbers_.back()} - gc_numbers_.front() + 1;
  if (expected > gc_numbers_.size()) {
    file_.warn(
        "lostEvents",
        fmt::format("the file is missing {} between numbers {} and {}, so totals are low",
                    counted(expected - gc_numbers_.size(), "GC"), gc_numbers_.front(), gc_numbers_.back()));
  }
  file_.note(
      "the file does not say how long the recording ran, so shares and rates are of the time to its last GC");
  return std::move(file_);
}

}  // namespace pvanalyze::gcinfo

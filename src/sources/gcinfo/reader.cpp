#include "pvanalyze/sources/gcinfo/reader.h"

#include <algorithm>
#include <string>

#include "gc_file.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze::gcinfo {
namespace {

// Editors and PowerShell put a byte order mark in front, and may save it as UTF-16, for which `converted` is.
std::string_view text_of(Bytes bytes, std::string& converted) {
  std::string_view text = as_chars(bytes);
  if (text.starts_with("\xFF\xFE")) text = converted = from_utf16(bytes);
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return trim(text);
}

}  // namespace

bool is_gcinfo(Bytes start) {
  std::string converted;
  const std::string_view text = text_of(start.first(std::min(start.size(), signature_bytes)), converted);
  const auto has = [text](std::string_view part) { return text.find(part) != std::string_view::npos; };
  if (text.starts_with('<')) return has("<GCProcess");
  return text.starts_with('{') &&
         (has(R"("gcData")") || has(R"("allocationSummary")") || has(R"("allocSizeBytes")"));
}

std::unique_ptr<EventSource> open(input::Input input) {
  const std::shared_ptr<const Storage> storage = input.whole();
  std::string converted;
  const std::string_view text = text_of(storage->bytes(), converted);
  GcFile file;
  (text.starts_with('<') ? read_perfview_xml : read_insights_json)(text, file);
  return source_of(file.finish(), ".gcinfo");
}

}  // namespace pvanalyze::gcinfo

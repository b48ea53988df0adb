#include "pvanalyze/sources/formats.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "pvanalyze/base/text.h"
#include "pvanalyze/sources/etl/reader.h"
#include "pvanalyze/sources/gcdump/reader.h"
#include "pvanalyze/sources/gcinfo/reader.h"
#include "pvanalyze/sources/nettrace/reader.h"
#include "pvanalyze/sources/serializer.h"

namespace pvanalyze {
namespace {

// The buffers of an ETL file are in no order, so a stream has to be copied first.
std::unique_ptr<EventSource> open_etl_with_companions(input::Input input) {
  std::vector<std::shared_ptr<const Storage>> files = std::move(input.companions);
  files.insert(files.begin(), input.whole());
  return etl::open(std::move(files));
}

}  // namespace

const std::vector<FileFormat>& file_formats() {
  using namespace std::string_view_literals;
  static const std::vector<FileFormat> formats{
      {".nettrace",
       nettrace::is_nettrace,
       nettrace::signature_bytes,
       {"Nettrace\x14\0\0\0"sv, "Nettrace\0\0\0\0"sv},
       nettrace::open},
      {".etl", etl::is_etl, etl::signature_bytes, {}, open_etl_with_companions, false},
      {".gcdump", gcdump::is_gcdump, serializer_signature_bytes, {serializer_start}, gcdump::open},
      {".netperf", nettrace::is_netperf, serializer_signature_bytes, {serializer_start}, nettrace::open},
      {".gcinfo",
       gcinfo::is_gcinfo,
       gcinfo::signature_bytes,
       {"<GCProcess ", R"({"gcData")"},
       gcinfo::open,
       false}};
  return formats;
}

const FileFormat* format_of(input::Input& input) {
  for (const FileFormat& format : file_formats()) {
    if (format.is_start(input.peek(format.start_bytes))) return &format;
  }
  return nullptr;
}

const FileFormat* format_of(Bytes start) {
  for (const FileFormat& format : file_formats()) {
    if (format.is_start(start)) return &format;
  }
  return nullptr;
}

bool has_trace_name(std::string_view name) {
  return std::any_of(file_formats().begin(), file_formats().end(), [name](const FileFormat& format) {
    return contains_ignoring_case(name, format.extension);
  });
}

std::string extension_list() {
  std::set<std::string_view> sorted;
  for (const FileFormat& format : file_formats()) sorted.insert(format.extension);
  return fmt::format("{} or {}", fmt::join(sorted.begin(), std::prev(sorted.end()), ", "), *sorted.rbegin());
}

}  // namespace pvanalyze

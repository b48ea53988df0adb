#include "pvanalyze/listings/whole_file.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/file.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr std::string_view utf16_mark = "\xFF\xFE";

}  // namespace

std::unique_ptr<Storage> read_whole_file(const std::string& path) {
  constexpr size_t largest_stream = size_t{1} << 30;
  const File file = path == "-" ? File::standard_input() : File::open_to_read(path);
  if (std::unique_ptr<Storage> mapped = file.map()) return mapped;
  std::vector<uint8_t> bytes;
  std::array<uint8_t, 65'536> piece{};
  while (const size_t size = file.read(piece)) {
    if (bytes.size() >= largest_stream)
      throw InputError("it is a stream of more than 1 GB; save it to a file");
    bytes.insert(bytes.end(), piece.data(), piece.data() + size);
  }
  return std::make_unique<MemoryStorage>(std::move(bytes));
}

bool is_regular_file(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(system::to_path(path), absent);
}

bool looks_like_text(Bytes file) {
  constexpr size_t bytes_looked_at = 65'536;
  const std::string_view start = as_chars(file).substr(0, bytes_looked_at);
  return start.starts_with(utf16_mark) || start.find('\0') == std::string_view::npos;
}

std::string decoded_text(Bytes file) {
  if (as_chars(file).starts_with(utf16_mark)) return from_utf16(file.subspan(utf16_mark.size()));
  return from_utf8(file.subspan(as_chars(file).starts_with(utf8_mark) ? utf8_mark.size() : 0));
}

}  // namespace pvanalyze

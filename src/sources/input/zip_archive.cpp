#include "zip_archive.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/sources/formats.h"
#include "sniff.h"

namespace pvanalyze::input {
namespace {

std::string zip_method_name(uint64_t method) {
  switch (method) {
    case 9: return "Deflate64";
    case 12: return "bzip2";
    case 14: return "LZMA";
    case 93: return "Zstandard";
    case 95: return "xz";
    case 98: return "PPMd";
    default: return fmt::format("method {}", method);
  }
}

}  // namespace

void refuse_unreadable(const ZipEntry& entry) {
  if (entry.encrypted) throw InputError("it is a zip file with a password; unpack it first");
  if (entry.has_common_method()) {
    throw InputError(fmt::format("'{}' in this zip file is corrupt; get a new copy", entry.name));
  }
  throw InputError(
      fmt::format("'{}' in this zip file is packed with {}, which pvanalyze cannot unpack; unpack it "
                  "first, as with '7z x'",
                  entry.name, zip_method_name(entry.method)));
}

// Gives back the pages that it has passed.
size_t ZipArchive::Cursor::read(std::span<uint8_t> buffer) {
  ByteReader reader(storage.bytes());
  reader.skip(offset);
  const Bytes bytes = reader.bytes(std::min(buffer.size(), reader.remaining()));
  std::copy(bytes.begin(), bytes.end(), buffer.begin());
  constexpr size_t stride = size_t{4} << 20;
  const size_t passed = (offset + bytes.size()) / stride * stride;
  if (passed > offset) storage.give_back(passed - stride, passed);
  offset += bytes.size();
  return bytes.size();
}

zlib_filefunc64_def ZipArchive::Cursor::functions() {
  zlib_filefunc64_def table{};
  table.opaque = this;
  table.zopen64_file = [](void* self, const void* /*name*/, int /*mode*/) { return self; };
  table.zread_file = [](void* self, void* /*file*/, void* buffer, auto size) {
    const size_t count = static_cast<Cursor*>(self)->read({static_cast<uint8_t*>(buffer), size});
    return static_cast<decltype(size)>(count);
  };
  table.ztell64_file = [](void* self, void* /*file*/) -> ZPOS64_T {
    return static_cast<Cursor*>(self)->offset;
  };
  table.zseek64_file = [](void* self, void* /*file*/, ZPOS64_T distance, int origin) {
    Cursor& cursor = *static_cast<Cursor*>(self);
    if (origin == ZLIB_FILEFUNC_SEEK_SET) cursor.offset = 0;
    if (origin == ZLIB_FILEFUNC_SEEK_END) cursor.offset = cursor.storage.bytes().size();
    cursor.offset += distance;
    return 0L;
  };
  table.zclose_file = table.zerror_file = [](void* /*self*/, void* /*file*/) { return 0; };
  return table;
}

ZipArchive::ZipArchive(const Storage& storage) : cursor_{storage} {
  zlib_filefunc64_def functions = cursor_.functions();
  zip_.reset(unzOpen2_64("", &functions));
  if (!zip_) throw InputError("it is a zip file that is empty, damaged or cut short; get a new copy");
}

std::vector<ZipEntry> ZipArchive::entries() {
  std::vector<ZipEntry> entries;
  for (int status = unzGoToFirstFile(zip_.get()); status == UNZ_OK; status = unzGoToNextFile(zip_.get())) {
    ZipEntry entry = current_entry();
    // macOS stores each file's attributes as a second file of nearly the same name.
    const bool is_clutter = entry.name.starts_with("__MACOSX/") || entry.name.ends_with('/');
    if (!is_clutter) entries.push_back(std::move(entry));
  }
  return entries;
}

void ZipArchive::open(const ZipEntry& entry) {
  if (!entry.readable || unzGoToFilePos64(zip_.get(), &entry.position) != UNZ_OK ||
      unzOpenCurrentFile(zip_.get()) != UNZ_OK) {
    refuse_unreadable(entry);
  }
}

size_t ZipArchive::read(std::span<uint8_t> buffer) {
  const uint64_t start = unztell64(zip_.get());
  unzReadCurrentFile(zip_.get(), buffer.data(), static_cast<uint32_t>(buffer.size()));
  return unztell64(zip_.get()) - start;  // A call that fails does not return what it got before that.
}

ZipEntry ZipArchive::current_entry() {
  unz_file_info64 info{};
  std::array<char, 1024> name{};
  unzGetCurrentFileInfo64(zip_.get(), &info, name.data(), name.size() - 1, nullptr, 0, nullptr, 0);
  ZipEntry entry;
  entry.name = from_utf8(as_bytes(name.data()));
  unzGetFilePos64(zip_.get(), &entry.position);
  entry.size = info.uncompressed_size;
  entry.encrypted = (info.flag & 1) != 0;
  entry.method = info.compression_method;
  entry.readable = !entry.encrypted && entry.has_common_method() && unzOpenCurrentFile(zip_.get()) == UNZ_OK;
  if (entry.readable) {
    std::array<uint8_t, sniffed_bytes> start{};
    const size_t size = read(start);
    const Kind kind = kind_of(Bytes(start).first(size));
    entry.is_trace = kind == Kind::trace || (kind != Kind::other && has_trace_name(entry.name));
    entry.readable = size == std::min<uint64_t>(entry.size, start.size());
    unzCloseCurrentFile(zip_.get());
  }
  // What cannot be looked into goes by its name, so that it is not passed over in silence.
  if (!entry.readable) entry.is_trace = has_trace_name(entry.name);
  return entry;
}

}  // namespace pvanalyze::input

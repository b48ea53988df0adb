// Lists and unpacks the entries of a zip file, through minizip. Failures throw InputError.
#pragma once

#include <unzip.h>

#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "pvanalyze/base/storage.h"

namespace pvanalyze::input {

struct ZipEntry {
  std::string name;
  unz64_file_pos position{};
  uint64_t size = 0;
  uint64_t method = 0;
  bool encrypted = false;
  bool readable = false;
  bool is_trace = false;

  bool has_common_method() const { return method == 0 || method == Z_DEFLATED; }
};

// Says why the entry cannot be read, and what to do.
[[noreturn]] void refuse_unreadable(const ZipEntry& entry);

class ZipArchive {
 public:
  // The storage must outlive it.
  explicit ZipArchive(const Storage& storage);
  ZipArchive(const ZipArchive&) = delete;
  ZipArchive& operator=(const ZipArchive&) = delete;

  // Without folders and other clutter.
  std::vector<ZipEntry> entries();

  void open(const ZipEntry& entry);

  // Fills the buffer, unless the open entry ends or breaks off.
  size_t read(std::span<uint8_t> buffer);

  // False if the entry was read to its end and its checksum is wrong.
  bool close() { return unzCloseCurrentFile(zip_.get()) != UNZ_CRCERROR; }

 private:
  // Lets minizip read from a Storage.
  struct Cursor {
    const Storage& storage;
    uint64_t offset = 0;

    size_t read(std::span<uint8_t> buffer);
    zlib_filefunc64_def functions();
  };

  struct Closer {
    void operator()(unzFile zip) const { unzClose(zip); }
  };

  ZipEntry current_entry();

  Cursor cursor_;
  std::unique_ptr<std::remove_pointer_t<unzFile>, Closer> zip_;
};

}  // namespace pvanalyze::input

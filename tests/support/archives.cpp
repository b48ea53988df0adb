#include "support/archives.h"

#include <zip.h>
#include <zlib.h>

#include <stdexcept>

#include "support/files.h"

namespace pvanalyze::test {

Buffer gzip_of(const Buffer& content) {
  constexpr int write_gzip_header = 16;
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + write_gzip_header, 8,
               Z_DEFAULT_STRATEGY);
  Buffer packed(deflateBound(&stream, static_cast<uLong>(content.size())));
  stream.next_in = const_cast<uint8_t*>(content.data());
  stream.avail_in = static_cast<uInt>(content.size());
  stream.next_out = packed.data();
  stream.avail_out = static_cast<uInt>(packed.size());
  if (deflate(&stream, Z_FINISH) != Z_STREAM_END) throw std::runtime_error("deflate failed");
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

Buffer zip_of(const std::vector<std::pair<std::string, Buffer>>& files) {
  const Scratch folder;
  const std::filesystem::path path = folder.path() / "archive.zip";
  zipFile zip = zipOpen(path.string().c_str(), APPEND_STATUS_CREATE);
  for (const auto& [name, content] : files) {
    const zip_fileinfo info{};
    zipOpenNewFileInZip(zip, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr, Z_DEFLATED,
                        Z_DEFAULT_COMPRESSION);
    zipWriteInFileInZip(zip, content.data(), static_cast<unsigned>(content.size()));
    zipCloseFileInZip(zip);
  }
  if (zipClose(zip, nullptr) != ZIP_OK) throw std::runtime_error("the zip file could not be written");
  return read_bytes(path);
}

}  // namespace pvanalyze::test

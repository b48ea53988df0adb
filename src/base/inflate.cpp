#include "pvanalyze/base/inflate.h"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "pvanalyze/base/limits.h"

namespace pvanalyze {

std::optional<std::vector<uint8_t>> inflated(Bytes packed, uint64_t size) {
  constexpr uint64_t best_deflate_ratio = 1032;
  const uint64_t allowed = std::max(limits::expansion_allowance, limits::expansion_ratio * packed.size());
  if (size == 0 || size > std::min<uint64_t>({allowed, best_deflate_ratio * packed.size(), UINT32_MAX}))
    return std::nullopt;

  std::vector<uint8_t> content(size);
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  stream.next_in = const_cast<uint8_t*>(packed.data());  // zlib only reads it.
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = content.data();
  stream.avail_out = static_cast<uInt>(size);
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  if (!is_whole) return std::nullopt;
  return content;
}

}  // namespace pvanalyze

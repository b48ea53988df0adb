// Without its assembly code ISA-L would take longer over the checksum than over unpacking, so it gets zlib's.
#include <stdint.h>
#include <zlib.h>

uint32_t crc32_gzip_refl(uint32_t crc, const unsigned char* bytes, uint64_t size) {
  return (uint32_t)crc32_z(crc, bytes, (size_t)size);
}

// What ISA-L's decompressor calls in the rest of that library, which is not built.
#include <igzip_lib.h>
#include <zlib.h>

void isal_gzip_header_init(struct isal_gzip_header* header) {
  *header = (struct isal_gzip_header){0};
}

// Only the zlib format has this checksum. ISA-L keeps its low half less one.
uint32_t isal_adler32_bam1(uint32_t sum, const unsigned char* bytes, uint64_t size) {
  const uint32_t modulus = 65521;
  sum = (uint32_t)adler32_z((sum & 0xFFFF0000) | ((sum & 0xFFFF) + 1) % modulus, bytes, (size_t)size);
  return (sum & 0xFFFF0000) | ((sum & 0xFFFF) + modulus - 1) % modulus;
}

#ifdef PVANALYZE_PORTABLE_ISAL
int decode_huffman_code_block_stateless_base(struct inflate_state* state, uint8_t* start);

int decode_huffman_code_block_stateless(struct inflate_state* state, uint8_t* start) {
  return decode_huffman_code_block_stateless_base(state, start);
}

// ISA-L's own portable checksum goes byte by byte, and is far slower than zlib's.
uint32_t crc32_gzip_refl(uint32_t crc, const unsigned char* bytes, uint64_t size) {
  return (uint32_t)crc32_z(crc, bytes, (size_t)size);
}
#endif

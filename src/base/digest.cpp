#include "pvanalyze/base/digest.h"

#include <tomcrypt.h>
#undef byte  // Its macro would break every header that comes after it.

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {
namespace {

std::string digest_of(const ltc_hash_descriptor& algorithm, std::string_view content) {
  hash_state state;
  algorithm.init(&state);
  constexpr size_t longest_part = size_t{1} << 30;  // On Windows its sizes have 32 bits.
  for (size_t at = 0; at < content.size(); at += longest_part) {
    const Bytes part = as_bytes(content.substr(at, longest_part));
    algorithm.process(&state, part.data(), static_cast<uint32_t>(part.size()));
  }
  std::string digest(algorithm.hashsize, '\0');
  algorithm.done(&state, reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

}  // namespace

std::string sha1_of(std::string_view content) {
  return digest_of(sha1_desc, content);
}

std::string sha256_of(std::string_view content) {
  return digest_of(sha256_desc, content);
}

}  // namespace pvanalyze

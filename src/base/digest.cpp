#include "pvanalyze/base/digest.h"

#include <tomcrypt.h>
#undef byte  // Its macro would break every header that comes after it.

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {
namespace {

std::string digest_of(const ltc_hash_descriptor& algorithm, std::string_view content) {
  hash_state state;
  algorithm.init(&state);
  if (!content.empty()) algorithm.process(&state, as_bytes(content).data(), content.size());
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

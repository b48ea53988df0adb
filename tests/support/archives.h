// Packs bytes as gzip and as zip.
#pragma once

#include <string>
#include <utility>

#include "support/payload.h"

namespace pvanalyze::test {

Buffer gzip_of(const Buffer& content);
Buffer zip_of(const std::vector<std::pair<std::string, Buffer>>& files);

}  // namespace pvanalyze::test

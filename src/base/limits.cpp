#include "pvanalyze/base/limits.h"

#include <fmt/format.h>

#include "pvanalyze/base/errors.h"

namespace pvanalyze::limits {

void refuse(std::string_view what, size_t limit) {
  throw InputError(fmt::format(
      "{} exceeds the limit of {}; no real trace comes near it, so the file is corrupt", what, limit));
}

}  // namespace pvanalyze::limits

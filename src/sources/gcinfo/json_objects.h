// Reads JSON object by object, so that a large file is never held as a document, and a cut one gives what it
// has.
#pragma once

#include <functional>
#include <string_view>

#include "fields.h"

namespace pvanalyze::gcinfo {

// Calls `visit(path, fields)` at the end of each object, with its strings and numbers. A path has a
// slash before each key, and a star for an index. False if the text breaks off or is no JSON.
bool for_each_json_object(std::string_view text,
                          const std::function<void(std::string_view, const Fields&)>& visit);

}  // namespace pvanalyze::gcinfo

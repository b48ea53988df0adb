// What the names of a dump's nodes say.
#pragma once

#include <string_view>

#include "pvanalyze/schema/finished/heap.h"

namespace pvanalyze::gcdump {

// The tools split one type by the size of its objects, as in "System.Byte[] (Bytes > 10K)".
std::string_view without_size_class(std::string_view type_name);

// For the objects right under a node such as "[static var Shop.Cache]", which lies in `group`.
finished::Heap::Root root_named(std::string_view name, const finished::Heap::Root& group);

}  // namespace pvanalyze::gcdump

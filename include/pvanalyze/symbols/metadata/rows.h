// The rows of the tables that are read, for `Metadata::row`. Each names its table's columns in their order,
// up to the last that is needed. Names are as stored, and may not be valid UTF-8.
#pragma once

#include "pvanalyze/symbols/metadata/metadata.h"

namespace pvanalyze::metadata {

struct Document {
  static constexpr Table table = Table::document;
  Bytes path;  // a separator, and then the blobs of its parts
  Guid hash_algorithm;
  Bytes hash;

  void columns(auto read) { read(path, hash_algorithm, hash); }
};

// It has the same row number as its method.
struct MethodDebugInformation {
  static constexpr Table table = Table::method_debug_information;
  uint32_t document;  // 0 if the method lies in several
  Bytes sequence_points;

  void columns(auto read) { read(document, sequence_points); }
};

}  // namespace pvanalyze::metadata

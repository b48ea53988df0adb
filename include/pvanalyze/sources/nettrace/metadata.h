// The definitions of event types. A field that cannot be understood costs its event the fields, and no more.
#pragma once

#include <optional>

#include "pvanalyze/sources/nettrace/file_header.h"
#include "pvanalyze/trace/event.h"

namespace pvanalyze::nettrace {

// Each definition begins with the id that records refer to it by.
uint32_t read_metadata_id(ByteReader& definition, Dialect dialect);

// The rest of a definition. Nothing if even its provider and name are unreadable.
std::optional<EventType> read_v4_definition(ByteReader reader);
std::optional<EventType> read_v6_definition(ByteReader reader);

}  // namespace pvanalyze::nettrace

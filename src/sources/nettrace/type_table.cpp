#include "type_table.h"

#include "pvanalyze/base/limits.h"
#include "pvanalyze/sources/nettrace/metadata.h"
#include "pvanalyze/sources/nettrace/record_cursor.h"

namespace pvanalyze::nettrace {

void Routes::add(uint32_t metadata_id, const Route& route) {
  if (size_++ == limits::event_types) limits::refuse("the number of event types", limits::event_types);
  routes_.set(metadata_id, route);
}

bool TypeTable::add_block(Bytes block) {
  bool sound = true;
  if (header_.dialect != Dialect::v6) {
    RecordCursor cursor(block, header_.dialect);
    while (cursor.next()) sound = add_definition(cursor.payload()) && sound;
    return sound && cursor.ok();
  }
  ByteReader reader(block);
  reader.skip(reader.u16());
  while (!reader.empty()) sound = add_definition(reader.bytes(reader.u16())) && sound;
  return sound && reader.ok();
}

bool TypeTable::add_definition(Bytes definition) {
  ByteReader reader(definition);
  const uint32_t metadata_id = read_metadata_id(reader, header_.dialect);
  const EventType* const type = type_for(reader);
  if (type == nullptr) return false;
  if (const EventType* const earlier = routes_.find(metadata_id).type) return earlier == type;

  const Interest interest = feed_.interest(*type);
  routes_.add(metadata_id, {type, interest.delivery, interest.context, feed_.has(Audience::counting, *type),
                            feed_.has(Audience::single, *type)});
  needs_whole_trace_ = needs_whole_trace_ || interest.scope == Scope::whole_trace;
  snapshot_.reset();
  return true;
}

// A file that defines its types over and over gets the same ones each time.
const EventType* TypeTable::type_for(ByteReader definition) {
  const std::string_view key = as_chars(definition.rest());
  if (const auto known = by_definition_.find(key); known != by_definition_.end()) return known->second;
  std::optional<EventType> type =
      header_.dialect == Dialect::v6 ? read_v6_definition(definition) : read_v4_definition(definition);
  if (!type) return nullptr;
  type->pointer_size = header_.trace.pointer_size;
  return by_definition_[std::string(key)] = &feed_.define(std::move(*type));
}

void TypeTable::forget() {
  routes_ = Routes();
  snapshot_.reset();
}

const EventType& TypeTable::with_version(const EventType& type, uint32_t version) {
  // A version selects only among built-in layouts, so it means nothing to a type that has its own.
  if (type.version == version || !type.fields.empty()) return type;
  const EventType*& variant = variants_[{type.index, version}];
  if (variant == nullptr) {
    EventType changed = type;
    changed.version = version;
    variant = &feed_.define(std::move(changed));
  }
  return *variant;
}

std::shared_ptr<const Routes> TypeTable::snapshot() {
  if (!snapshot_) snapshot_ = std::make_shared<const Routes>(routes_);
  return snapshot_;
}

}  // namespace pvanalyze::nettrace

#include "descriptions.h"

#include <utility>

#include "pvanalyze/base/limits.h"

namespace pvanalyze::etl {

void Descriptions::add_manifest_chunk(const Guid& provider_guid, uint32_t thread, Bytes payload) {
  ByteReader reader(payload);
  const uint8_t format = reader.u8();
  reader.skip(2);  // its version
  const uint8_t magic = reader.u8();
  const uint32_t chunks = reader.u16();
  const uint32_t chunk = reader.u16();
  if (format != 1 || magic != 0x5B || !reader.ok()) return;

  Provider& provider = providers_[provider_guid.bytes];
  auto& [received, xml] = provider.unfinished[thread];
  if (chunk == 0) {
    received = 0;
    xml.clear();
  }
  if (chunk != received++) {
    provider.unfinished.erase(thread);
    return;
  }
  xml += as_chars(reader.rest());

  // The first chunk is enough for the name, which its own event is shown with. Manifests repeat.
  const bool is_whole = received == chunks;
  const bool is_new = is_whole && std::exchange(provider.last_manifest_hash, Hash()(xml)) != Hash()(xml);
  if (is_new || (chunk == 0 && provider.name.empty())) {
    Manifest manifest = read_manifest(xml);
    if (provider.name.empty() && !manifest.provider.empty()) {
      provider.name = manifest.provider;
      ++revision_;
    }
    if (!is_whole) return;
    for (EventType& type : manifest.events) add(provider, std::move(type));
  }
  if (is_whole) provider.unfinished.erase(thread);
}

void Descriptions::add_event_info(Bytes payload) {
  std::optional<EventType> type = read_event_info(payload);
  if (!type) return;
  Provider& provider = providers_[type->provider_guid.value_or(Guid()).bytes];
  if (provider.name.empty()) provider.name = type->provider;
  add(provider, std::move(*type));
}

void Descriptions::add(Provider& provider, EventType&& type) {
  const std::pair key(type.id, type.version.value_or(0));
  if (!provider.events.try_emplace(key, std::move(type)).second) return;
  if (++revision_ > limits::event_types) limits::refuse("the number of event types", limits::event_types);
}

const EventType* Descriptions::find(const Guid& provider, uint32_t id, uint32_t version) const {
  const auto found = providers_.find(provider.bytes);
  if (found == providers_.end()) return nullptr;
  const auto event = found->second.events.find({id, version});
  return event == found->second.events.end() ? nullptr : &event->second;
}

std::string Descriptions::provider_name(const Guid& provider) const {
  const auto found = providers_.find(provider.bytes);
  return found == providers_.end() ? std::string() : found->second.name;
}

}  // namespace pvanalyze::etl

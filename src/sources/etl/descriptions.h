// What a file says of the events of providers other than the kernel and the runtime. It has three ways:
//
//   TraceLogging   each event carries its own schema
//   a manifest     an EventSource sends XML, in chunks
//   EventInfo      merging adds an event for each type of Windows' own providers
//
// The types here have a provider, a name, an opcode and fields. Their pointers have no width yet.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/hash.h"
#include "pvanalyze/trace/event.h"
#include "pvanalyze/trace/guid.h"

namespace pvanalyze::etl {

// Each gives what it can of damaged input. Fields end before the first one that cannot be decoded.
EventType read_trace_logging(Bytes provider, Bytes schema);
std::optional<EventType> read_event_info(Bytes payload);  // with its GUID, id and version

struct Manifest {
  std::string provider;
  std::vector<EventType> events;  // with their ids and versions
};

Manifest read_manifest(std::string_view xml);

// Collects manifests and EventInfo events. The first description of a type holds.
class Descriptions {
 public:
  void add_manifest_chunk(const Guid& provider_guid, uint32_t thread, Bytes payload);
  void add_event_info(Bytes payload);

  const EventType* find(const Guid& provider, uint32_t id, uint32_t version) const;

  // Empty if nothing has named it.
  std::string provider_name(const Guid& provider) const;

  // Grows with each thing learnt.
  size_t revision() const { return revision_; }

 private:
  struct UnfinishedManifest {
    uint32_t chunks = 0;
    std::string xml;
  };

  struct Provider {
    std::string name;
    std::map<std::pair<uint32_t, uint32_t>, EventType> events;  // by id and version
    std::map<uint32_t, UnfinishedManifest> unfinished;          // by thread
    size_t last_manifest_hash = 0;
  };

  void add(Provider& provider, EventType&& type);

  std::map<std::array<uint8_t, 16>, Provider> providers_;
  size_t revision_ = 0;
};

}  // namespace pvanalyze::etl

// Estimates what was allocated from the runtime's samples of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/stacks/profile_builder.h"
#include "pvanalyze/schema/clr/allocation_events.h"
#include "pvanalyze/symbols/type_names.h"

namespace pvanalyze {

// From best to worst. A process's figures come from one alone, since each covers all its allocations.
enum class AllocationSource : uint8_t { sampled, ticks, object_samples };

struct AllocationTotals {
  uint64_t samples = 0;
  double bytes = 0;
  double objects = 0;
  double large_bytes = 0;
  double large_objects = 0;
  double pinned_bytes = 0;
  double pinned_objects = 0;
  bool counts_objects = true;  // Before .NET 6 a tick does not give its object's size.

  AllocationTotals& operator+=(const AllocationTotals& other);
};

struct AllocationGroup {
  std::string_view type;  // lives as long as the analyzer
  AllocationSource source{};
  Origin origin;
  uint32_t bucket = 0;
  AllocationTotals totals;
};

class Allocations : Analyzer {
 public:
  // `sites` may be null.
  Allocations(Dispatcher& events, CallSites* sites, Buckets buckets = {});

  // In order of first appearance.
  std::vector<AllocationGroup> groups();

 private:
  struct TypeKey {
    uint64_t number;  // a NameId, or the runtime's id where the event has no name
    bool is_id;

    bool operator==(const TypeKey&) const = default;
  };

  struct Key {
    AllocationSource source;
    TypeKey type;
    bool is_large_by_id;  // large objects of a type that the event does not name
    Origin origin;
    uint32_t bucket;

    bool operator==(const Key&) const = default;
    size_t hash() const { return hash_of(source, type.number, origin.hash(), bucket); }
  };

  TypeKey key_of(const clr::Text& name, uint64_t id);
  void add(const Event& event, AllocationSource source, TypeKey type, clr::HeapKind kind, double bytes,
           std::optional<double> objects);

  const Remarks& remarks_;
  Window window_;
  CallSites* sites_;
  Buckets buckets_;
  NamePool names_;
  TypeNames type_names_;
  OrderedMap<Key, AllocationTotals> totals_;
  HashMap<ProcessId, AllocationSource> best_sources_;  // of the whole trace, so that a window changes nothing
};

enum class TypeGrouping : uint8_t { type, name_space, module };

struct AllocationRow {
  std::string name;
  AllocationTotals totals;
  std::vector<OriginWeight> origins;  // in bytes
};

// Most bytes first. A type's "module" is only the first part of its namespace: the events name no module.
std::vector<AllocationRow> rank_allocations(const std::vector<AllocationGroup>& groups,
                                            TypeGrouping grouping);

}  // namespace pvanalyze

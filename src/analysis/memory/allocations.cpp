#include "pvanalyze/analysis/memory/allocations.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/schema/finished/gc.h"

namespace pvanalyze {
namespace {

std::string_view group_name(std::string_view type, TypeGrouping grouping) {
  const auto cut_at = [&type](size_t at) {
    if (at != 0) type = type.substr(0, at);
  };
  if (grouping == TypeGrouping::module) cut_at(type.find('.'));
  if (grouping == TypeGrouping::name_space) {
    cut_at(type.find('`'));
    cut_at(type.find('['));
    cut_at(type.rfind('.'));
  }
  return type;
}

}  // namespace

AllocationTotals& AllocationTotals::operator+=(const AllocationTotals& other) {
  samples += other.samples;
  bytes += other.bytes;
  objects += other.objects;
  large_bytes += other.large_bytes;
  large_objects += other.large_objects;
  pinned_bytes += other.pinned_bytes;
  pinned_objects += other.pinned_objects;
  counts_objects = counts_objects && other.counts_objects;
  return *this;
}

Allocations::Allocations(Dispatcher& events, CallSites* sites, Buckets buckets)
    : remarks_(events.remarks()),
      window_(events.window()),
      sites_(sites),
      buckets_(buckets),
      type_names_(events, Scope::whole_trace) {
  const Interest interest{delivery_for(sites), Scope::whole_trace};
  events.on<clr::AllocationTick>(
      [this](const Event& event, const clr::AllocationTick& tick) {
        if (!tick.type_name || tick.type_name->empty() || tick.bytes() <= 0) return;
        std::optional<double> objects;
        if (tick.object_size > 0U) objects = tick.bytes() / static_cast<double>(*tick.object_size);
        add(event, AllocationSource::ticks, key_of(*tick.type_name, tick.type_id.value_or(0)), tick.kind,
            tick.bytes(), objects);
      },
      interest);
  finished::on<finished::AllocationTick>(
      events, [this](const Event& event, const finished::AllocationTick& tick) {
        const TypeKey type{index_of(names_.intern(std::string_view(tick.type_name))), false};
        add(event, AllocationSource::ticks, type, tick.kind, tick.bytes, std::nullopt);
      });
  events.on<clr::AllocationSampled>(
      [this](const Event& event, const clr::AllocationSampled& sample) {
        add(event, AllocationSource::sampled, key_of(sample.type_name, sample.type_id), sample.kind,
            sample.bytes(), sample.objects());
      },
      interest);
  events.on<clr::SampledObjectAllocation>(
      [this](const Event& event, const clr::SampledObjectAllocation& sample) {
        constexpr uint64_t smallest_large_object = 85'000;
        const bool is_large = sample.objects > 0 && sample.bytes / sample.objects >= smallest_large_object;
        add(event, AllocationSource::object_samples, {sample.type_id, true},
            is_large ? clr::HeapKind::large : clr::HeapKind::small, static_cast<double>(sample.bytes),
            sample.objects);
      },
      interest);
}

// A runtime that has no names for its types writes this word.
Allocations::TypeKey Allocations::key_of(const clr::Text& name, uint64_t id) {
  if (name.equals("NULL")) return {id, true};
  return {index_of(names_.intern(name)), false};
}

void Allocations::add(const Event& event, AllocationSource source, TypeKey type, clr::HeapKind kind,
                      double bytes, std::optional<double> objects) {
  AllocationSource& best = best_sources_.try_emplace(event.process, source).first.value();
  best = std::min(best, source);
  if (source != best || !window_.contains(event.time_ms)) return;

  const Origin origin = origin_of(event, sites_);
  if (sites_ != nullptr && !sites_->is_selected(origin.site)) return;
  AllocationTotals sample{1, bytes, objects.value_or(0)};
  sample.counts_objects = objects.has_value();
  if (kind == clr::HeapKind::large) {
    sample.large_bytes = bytes;
    sample.large_objects = sample.objects;
  } else if (kind == clr::HeapKind::pinned) {
    sample.pinned_bytes = bytes;
    sample.pinned_objects = sample.objects;
  }
  const bool is_large_by_id = type.is_id && kind == clr::HeapKind::large;
  totals_[Key{source, type, is_large_by_id, origin, buckets_.of(event.time_ms)}] += sample;
}

std::vector<AllocationGroup> Allocations::groups() {
  std::vector<AllocationGroup> groups;
  bool lacks_names = false;
  for (const auto& [key, totals] : totals_) {
    const ProcessId process = key.origin.thread.process;
    if (key.source != best_sources_[process]) continue;
    auto name = static_cast<NameId>(key.type.number);
    lacks_names = lacks_names || (key.type.is_id && key.source != AllocationSource::object_samples);
    if (key.type.is_id) {
      // Size is the only clue to a type without a name, and one mean over small and large arrays fits
      // neither.
      const std::string unnamed =
          fmt::format("Type(0x{:X}){}", key.type.number, key.is_large_by_id ? " (large)" : "");
      name = names_.intern(type_names_.find(process, key.type.number).value_or(unnamed));
    }
    groups.push_back({names_[name], key.source, key.origin, key.bucket, totals});
  }
  if (lacks_names) {
    remarks_.note(
        "this runtime does not name its types, as with NativeAOT, so they are told apart by their ids; "
        "`alloc` gives the size of each");
  }
  return groups;
}

std::vector<AllocationRow> rank_allocations(const std::vector<AllocationGroup>& groups,
                                            TypeGrouping grouping) {
  OrderedMap<std::string_view, AllocationRow> by_name;
  for (const AllocationGroup& group : groups) {
    AllocationRow& row = by_name[group_name(group.type, grouping)];
    row.totals += group.totals;
    row.origins.push_back({group.origin, {group.totals.bytes, group.totals.samples}});
  }
  std::vector<AllocationRow> rows;
  for (auto& [name, row] : by_name) {
    row.name = name;
    rows.push_back(std::move(row));
  }
  rank_by(rows, [](const AllocationRow& row) { return row.totals.bytes; });
  return rows;
}

}  // namespace pvanalyze

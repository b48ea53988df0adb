#include "pvanalyze/analysis/heap/snapshots.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/analysis/heap/finished_heap.h"
#include "pvanalyze/analysis/heap/graph_linker.h"
#include "pvanalyze/schema/clr/gc_events.h"
#include "pvanalyze/schema/clr/heap_events.h"

namespace pvanalyze {
namespace {

std::string_view heap_root_name(const clr::HeapRoot& root) {
  switch (root.kind) {
    case clr::HeapRoot::Kind::stack: return "local variable";
    case clr::HeapRoot::Kind::finalizer_queue: return "finalizer queue";
    case clr::HeapRoot::Kind::handle: return root.is_pinning() ? "pinned handle" : "strong handle";
  }
  return "root within the runtime";
}

}  // namespace

// A snapshot whose events are still coming.
struct HeapSnapshots::Reading {
  HeapSnapshot snapshot;
  std::optional<GraphLinker> graph;  // none if only the totals are wanted
  HashMap<uint64_t, TypeIndex> type_indexes;
  HashMap<uint32_t, uint32_t> next_batches;  // by event id
  uint64_t claimed_references = 0;
  bool has_gap = false;
  bool has_zeros = false;  // which the runtime never writes for an object's address or size

  void add(const clr::HeapObject& object) {
    ++snapshot.totals.objects;
    snapshot.totals.bytes += object.size;
    has_gap = has_gap || object.reference_count > UINT32_MAX;
    has_zeros = has_zeros || object.address == 0 || object.size == 0;
    claimed_references += object.reference_count;
    if (!graph) return;
    const auto [entry, is_new] =
        type_indexes.try_emplace(object.type_id, static_cast<TypeIndex>(snapshot.types.size()));
    if (is_new) snapshot.types.push_back({.id = object.type_id});
    HeapType& type = snapshot.types[entry->second];
    ++type.all.count;
    type.all.bytes += object.size;
    graph->add_object(object.address, object.size, entry->second, object.reference_count);
  }

  void add(const clr::HeapReference& reference) {
    ++snapshot.totals.references;
    has_zeros = has_zeros || reference.target == 0;
    if (graph) graph->add_reference(reference.target);
  }

  void add(const clr::HeapRoot& root) {
    if (graph && root.address != 0 && !root.is_weak())
      graph->add_root(root.address, heap_root_name(root), RootKind::other);
  }

  void add(const clr::DependentHandle& handle) {
    if (graph) graph->add_dependent(handle.key, handle.value);
  }

  void add(const clr::StaticFields::Entry& field) {
    if (!graph) return;
    graph->add_root(field.address, static_root_name(field.name.str(), field.is_thread_static()),
                    RootKind::static_field);
  }
};

struct HeapSnapshots::Process {
  std::optional<Reading> reading;
  std::optional<HeapSnapshot> first;
  std::optional<HeapSnapshot> later;  // the latest, if there are several
};

template <class Batch>
void HeapSnapshots::follow() {
  events_.on<Batch>(
      [this](const Event& event, const Batch& batch) {
        using Entry = typename Batch::Entry;
        Reading& reading = reading_of(event);
        if constexpr (requires { batch.index; }) {
          if (batch.index != reading.next_batches[event.type->id]++) reading.has_gap = true;
        }
        const auto add = [&reading](const Entry& entry) { reading.add(entry); };
        if (batch.entries.template for_each<Entry>(batch.count, add)) return;
        reading.has_gap = true;
        events_.note_short_payload();
      },
      whole_trace);
}

HeapSnapshots::HeapSnapshots(Dispatcher& events, Detail detail) : events_(events), detail_(detail) {
  if (detail == Detail::types) names_.emplace(events, Scope::whole_trace);
  // If the end of one snapshot and the start of the next were lost, only the numbering parts them.
  events.on<clr::HeapObjects>(
      [this](const Event& event, const clr::HeapObjects& batch) {
        if (batch.index == 0 && reading_of(event).snapshot.totals.objects > 0) close(event.process, false);
      },
      whole_trace);
  follow<clr::HeapObjects>();
  follow<clr::HeapReferences>();
  follow<clr::HeapRoots>();
  follow<clr::DependentHandles>();
  follow<clr::StaticFields>();
  events.on<clr::GcStart>([this](const Event& event, const clr::GcStart&) { close(event.process, false); },
                          whole_trace);
  events.on<clr::GcEnd>([this](const Event& event, const clr::GcEnd&) { close(event.process, true); },
                        whole_trace);
  finished::on<finished::Heap>(events, [this](const Event& event, const finished::Heap& heap) {
    if (!events_.window().contains(event.time_ms)) return;
    HeapSnapshot snapshot = snapshot_of(heap, detail_ == Detail::types, events_.launch_policy());
    snapshot.totals.process = event.process;
    snapshot.totals.time_ms = event.time_ms;
    has_damaged_one_ = !heap.is_whole;
    keep(std::move(snapshot));
  });
}

HeapSnapshots::~HeapSnapshots() = default;

HeapSnapshots::Process& HeapSnapshots::process_of(ProcessId id) {
  std::unique_ptr<Process>& process = processes_[id];
  if (!process) process = std::make_unique<Process>();
  return *process;
}

HeapSnapshots::Reading& HeapSnapshots::reading_of(const Event& event) {
  std::optional<Reading>& reading = process_of(event.process).reading;
  if (!reading) {
    reading = Reading{.snapshot = {.totals = {event.process, event.time_ms}}};
    if (detail_ == Detail::types && events_.window().contains(event.time_ms))
      reading->graph.emplace(event.type->pointer_size);
  }
  return *reading;
}

void HeapSnapshots::close(ProcessId id, bool has_ended) {
  const auto found = processes_.find(id);
  if (found == processes_.end() || !found->second->reading) return;
  Process& process = *found->second;
  Reading reading = *std::exchange(process.reading, std::nullopt);
  HeapTotals& totals = reading.snapshot.totals;
  if (totals.objects + totals.references == 0 || !events_.window().contains(totals.time_ms)) return;

  totals.is_whole =
      has_ended && !reading.has_gap && !reading.has_zeros && reading.claimed_references == totals.references;
  has_damaged_one_ = has_damaged_one_ || reading.has_zeros;
  if (reading.graph && totals.is_whole) {
    name_types(reading.snapshot);
    reading.snapshot.walk(std::move(*reading.graph).link(), events_.launch_policy());
  }
  keep(std::move(reading.snapshot));
}

void HeapSnapshots::name_types(HeapSnapshot& snapshot) const {
  if (!snapshot.has_type_ids) return;
  for (HeapType& type : snapshot.types)
    type.name = names_->find(snapshot.totals.process, type.id).value_or("");
}

void HeapSnapshots::keep(HeapSnapshot snapshot) {
  totals_.push_back(snapshot.totals);
  if (detail_ != Detail::types) return;
  Process& process = process_of(snapshot.totals.process);
  (process.first ? process.later : process.first) = std::move(snapshot);
}

void HeapSnapshots::finish() {
  for (const auto& [id, process] : processes_) {
    close(id, false);
    for (std::optional<HeapSnapshot>* const snapshot : {&process->first, &process->later}) {
      if (*snapshot) name_types(**snapshot);  // A name can come after its snapshot.
    }
  }

  const auto is_incomplete = [](const HeapTotals& totals) { return !totals.is_whole; };
  const auto incomplete = std::find_if(totals_.rbegin(), totals_.rend(), is_incomplete);
  if (incomplete == totals_.rend()) return;
  const std::string_view cure =
      has_damaged_one_
          ? "the file is damaged, so get a new copy"
          : "take it again with a --buffersize that holds all of it (32 bytes an object and 12 a "
            "reference), and let the recording run until its GC has ended";
  events_.remarks().warn("incompleteSnapshot",
                         fmt::format("the heap snapshot at {:.1f} ms is incomplete, so its counts are lower "
                                     "bounds and it has no retained sizes or paths; {}",
                                     incomplete->time_ms, cure));
}

const HeapSnapshot* HeapSnapshots::first() const {
  if (totals_.empty() || detail_ != Detail::types) return nullptr;
  const Process& process = *processes_.at(totals_.back().process);
  return process.first ? &*process.first : nullptr;
}

const HeapSnapshot* HeapSnapshots::last() const {
  if (totals_.empty() || detail_ != Detail::types) return nullptr;
  const Process& process = *processes_.at(totals_.back().process);
  return process.later ? &*process.later : first();
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/heap/snapshots.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "pvanalyze/analysis/heap/retained.h"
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

// The compiler keeps the property Cache in the field <Cache>k__BackingField.
std::string static_field_name(const clr::StaticFields::Entry& field) {
  constexpr std::string_view backing = ">k__BackingField";
  std::string name = field.name.str();
  if (name.starts_with('<') && name.ends_with(backing))
    name = name.substr(1, name.size() - backing.size() - 1);
  return (field.is_thread_static() ? "thread-static " : "static ") + name;
}

}  // namespace

// A snapshot whose events are still coming.
struct HeapSnapshots::Reading {
  HeapSnapshot snapshot;
  std::optional<HeapGraph> graph;  // none if only the totals are wanted
  HashMap<uint64_t, TypeIndex> type_indexes;
  HashMap<uint32_t, uint32_t> next_batches;  // by event id
  uint64_t claimed_references = 0;
  bool has_gap = false;

  void add(const clr::HeapObject& object) {
    ++snapshot.totals.objects;
    snapshot.totals.bytes += object.size;
    has_gap = has_gap || object.reference_count > UINT32_MAX;
    claimed_references += object.reference_count;
    if (!graph) return;
    const auto [entry, is_new] =
        type_indexes.try_emplace(object.type_id, static_cast<TypeIndex>(snapshot.types.size()));
    if (is_new) snapshot.types.push_back({.id = object.type_id});
    HeapType& type = snapshot.types[entry->second];
    ++type.count;
    type.bytes += object.size;
    graph->add_object(object.address, object.size, entry->second, object.reference_count);
  }

  void add(const clr::HeapReference& reference) {
    ++snapshot.totals.references;
    if (graph) graph->add_reference(reference.target);
  }

  void add(const clr::HeapRoot& root) {
    if (graph && root.address != 0 && !root.is_weak())
      graph->add_root(root.address, heap_root_name(root), false);
  }

  void add(const clr::DependentHandle& handle) {
    if (graph) graph->add_dependent(handle.key, handle.value);
  }

  void add(const clr::StaticFields::Entry& field) {
    if (graph) graph->add_root(field.address, static_field_name(field), true);
  }

  void walk_graph(std::launch launch) {
    graph->link();
    // The two walks only read the graph.
    std::future<RootPaths> paths = std::async(launch, [this] { return find_root_paths(*graph); });
    const std::vector<uint64_t> retained = retained_bytes(*graph, snapshot.types.size());
    for (size_t type = 0; type < retained.size(); ++type)
      snapshot.types[type].retained_bytes = retained[type];
    snapshot.paths = paths.get();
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
}

HeapSnapshots::~HeapSnapshots() = default;

HeapSnapshots::Reading& HeapSnapshots::reading_of(const Event& event) {
  std::unique_ptr<Process>& process = processes_[event.process];
  if (!process) process = std::make_unique<Process>();
  if (!process->reading) {
    process->reading = Reading{.snapshot = {.totals = {event.process, event.time_ms}}};
    if (detail_ == Detail::types && events_.window().contains(event.time_ms))
      process->reading->graph.emplace();
  }
  return *process->reading;
}

void HeapSnapshots::close(ProcessId id, bool has_ended) {
  const auto found = processes_.find(id);
  if (found == processes_.end() || !found->second->reading) return;
  Process& process = *found->second;
  Reading reading = *std::exchange(process.reading, std::nullopt);
  HeapTotals& totals = reading.snapshot.totals;
  if (totals.objects + totals.references == 0 || !events_.window().contains(totals.time_ms)) return;

  totals.is_whole = has_ended && !reading.has_gap && reading.claimed_references == totals.references;
  totals_.push_back(totals);
  if (!reading.graph) return;
  if (totals.is_whole) reading.walk_graph(events_.launch_policy());
  (process.first ? process.later : process.first) = std::move(reading.snapshot);
}

void HeapSnapshots::finish() {
  for (const auto& [id, process] : processes_) {
    close(id, false);
    for (std::optional<HeapSnapshot>* const snapshot : {&process->first, &process->later}) {
      if (!*snapshot) continue;
      for (HeapType& type : (*snapshot)->types) type.name = names_->find(id, type.id).value_or("");
    }
  }

  const auto is_incomplete = [](const HeapTotals& totals) { return !totals.is_whole; };
  const auto incomplete = std::find_if(totals_.rbegin(), totals_.rend(), is_incomplete);
  if (incomplete == totals_.rend()) return;
  events_.remarks().warn(
      "incompleteSnapshot",
      fmt::format(
          "the heap snapshot at {:.1f} ms is incomplete, so its counts are lower bounds and it has no "
          "retained sizes or paths; take it again with a --buffersize that holds all of it (32 bytes "
          "an object and 12 a reference), and let the recording run until its GC has ended",
          incomplete->time_ms));
}

const HeapSnapshot* HeapSnapshots::first() const {
  if (totals_.empty()) return nullptr;
  const Process& process = *processes_.at(totals_.back().process);
  return process.first ? &*process.first : nullptr;
}

const HeapSnapshot* HeapSnapshots::last() const {
  if (totals_.empty()) return nullptr;
  const Process& process = *processes_.at(totals_.back().process);
  return process.later ? &*process.later : first();
}

}  // namespace pvanalyze

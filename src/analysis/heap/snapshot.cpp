#include "pvanalyze/analysis/heap/snapshot.h"

#include <algorithm>

#include "pvanalyze/analysis/heap/retained.h"

namespace pvanalyze {
namespace {

// The runtime keeps all static fields in a few arrays, which handles hold. It names every field but those of
// generic classes. So in an array that holds named ones, the rest are statics too.
void find_unnamed_statics(HeapGraph& graph, const std::vector<HeapType>& types) {
  constexpr ptrdiff_t least_named_statics = 4;  // A program's own array may hold one or two.
  std::vector<bool> is_static(graph.size());
  std::vector<bool> is_listed(graph.size());
  ObjectBatch arrays;
  for (const HeapGraph::Root& root : graph.roots()) {
    if (root.kind == RootKind::static_field) is_static[root.object] = true;
    const bool is_handle = graph.root_names()[root.name].ends_with(" handle");
    if (!is_handle || types[graph.type(root.object)].name != "System.Object[]" || is_listed[root.object])
      continue;
    is_listed[root.object] = true;
    arrays.entries.push_back({root.object});
  }
  graph.load(arrays);
  const auto is_named = [&is_static](ObjectIndex object) { return is_static[object]; };
  for (const ObjectBatch::Entry& array : arrays.entries) {
    const std::span<const ObjectIndex> fields = arrays.targets_of(array);
    if (std::count_if(fields.begin(), fields.end(), is_named) < least_named_statics) continue;
    for (const ObjectIndex field : fields) {
      if (!is_named(field)) graph.add_root(field, "static of a generic class", RootKind::unnamed_static);
    }
  }
}

}  // namespace

void HeapSnapshot::walk(HeapGraph graph, std::launch launch) {
  find_unnamed_statics(graph, types);
  // The two walks only read the graph.
  std::future<RootPaths> found_paths = std::async(launch, [&graph] { return find_root_paths(graph); });
  std::vector<bool> is_of_recording;
  is_of_recording.reserve(types.size());
  for (const HeapType& type : types) is_of_recording.push_back(describes_events(type.name));
  const std::vector<RetainedByType> retained = find_retained(graph, is_of_recording);
  for (size_t type = 0; type < types.size(); ++type) {
    const RetainedByType& found = retained[type];
    types[type].all.retained_bytes = found.bytes;
    types[type].of_recording = {found.marked_objects, found.marked_object_bytes, found.marked_bytes};
  }
  paths = found_paths.get();
}

// It is a dictionary since .NET 9, and was an array before.
bool describes_events(std::string_view type_name) {
  const bool is_dictionary = type_name.starts_with("System.Collections.Generic.Dictionary") &&
                             type_name.find("EventSource+EventMetadata") != std::string_view::npos;
  return is_dictionary || type_name == "EventMetadata[]";
}

// The compiler keeps the property Cache in the field <Cache>k__BackingField.
std::string static_root_name(std::string_view field, bool is_thread_static) {
  constexpr std::string_view backing = ">k__BackingField";
  if (field.starts_with('<') && field.ends_with(backing))
    field = field.substr(1, field.size() - backing.size() - 1);
  return (is_thread_static ? "thread-static " : "static ") + std::string(field);
}

}  // namespace pvanalyze

#include "pvanalyze/sources/gcdump/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "dump.h"
#include "names.h"
#include "pvanalyze/base/interner.h"
#include "pvanalyze/base/limits.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/sources/finished_source.h"
#include "pvanalyze/sources/serializer.h"

namespace pvanalyze::gcdump {
namespace {

using finished::Heap;

// Tells a dump's objects from its roots, and numbers them.
class ObjectGraph {
 public:
  explicit ObjectGraph(std::shared_ptr<const Storage> file)
      : file_(std::move(file)), dump_(read_dump(file_->bytes())) {
    for (const NodeType& type : dump_.types)
      merged_types_.push_back(names_.intern(without_size_class(type.name)));
    number_objects();
  }

  const Dump& dump() const { return dump_; }
  bool is_damaged() const { return is_damaged_; }
  std::vector<std::string> type_names() const { return {names_.keys().begin(), names_.keys().end()}; }

  // The groups of roots form a tree under the dump's own root.
  std::vector<Heap::Root> roots() const {
    constexpr size_t longest_name = 200;
    std::vector<Heap::Root> roots;
    std::vector<std::optional<Heap::Root>> holders(dump_.types.size());  // what each type of group means
    std::vector<bool> is_visited(objects_.size());
    std::vector<std::pair<uint32_t, Heap::Root>> pending;
    const auto reach = [&](uint32_t index, const Heap::Root& holder) {
      if (objects_[index] < no_object) roots.push_back({objects_[index], holder.kind, holder.name});
      if (objects_[index] != group_of_roots || is_visited[index]) return;
      is_visited[index] = true;
      pending.emplace_back(index, holder);
    };
    if (dump_.root < objects_.size()) reach(dump_.root, {.name = "root"});
    Node node;
    while (!pending.empty()) {
      const auto [index, group] = std::move(pending.back());
      pending.pop_back();
      if (!dump_.read_node(index, node)) continue;
      std::optional<Heap::Root>& holder = holders[node.type];
      if (!holder) {
        holder = root_named(dump_.types[node.type].name, group);
        holder->name.resize(first_units(holder->name, longest_name).size());
      }
      for (const uint32_t child : node.children) reach(child, *holder);
    }
    return roots;
  }

  void for_each_object(const Heap::Visitor& visit) const {
    Node node;
    for (uint32_t index = 0; index < objects_.size(); ++index) {
      if (objects_[index] >= no_object) continue;
      // It was sound before, so the file has changed since. The numbers must hold all the same.
      if (!dump_.read_node(index, node)) node = {};
      for (uint32_t& child : node.children) child = objects_[child];
      std::erase_if(node.children, [](uint32_t object) { return object >= no_object; });
      visit({merged_types_[node.type], node.size, dump_.types[node.type].weight, node.children});
    }
    file_->give_back(0, file_->bytes().size());
  }

 private:
  static constexpr uint32_t undefined_type = 0;
  static constexpr uint32_t no_object = UINT32_MAX - 1;
  static constexpr uint32_t group_of_roots = UINT32_MAX;

  void number_objects() {
    objects_.resize(dump_.node_count(), no_object);
    uint32_t count = 0;
    uint64_t bytes = 0;
    uint64_t references = 0;
    Node node;
    for (uint32_t index = 0; index < objects_.size(); ++index) {
      if (!dump_.is_described(index)) continue;
      node.children.clear();
      const bool is_sound = dump_.read_node(index, node) && node.type != undefined_type;
      // Each takes a byte or more, unless nodes share their bytes, which would let a small file take for
      // ever.
      if ((references += node.children.size()) > 2 * dump_.blob.size())
        limits::refuse("the number of references, for a gcdump of this size,", 2 * dump_.blob.size());
      is_damaged_ = is_damaged_ || !is_sound;
      if (!is_sound) continue;
      bytes += node.size;
      objects_[index] = node.size == 0 && !dump_.has_address(index) ? group_of_roots : count++;
    }
    is_damaged_ = is_damaged_ || bytes != dump_.total_size || dump_.root >= objects_.size();
  }

  std::shared_ptr<const Storage> file_;
  Dump dump_;
  Interner<std::string> names_;
  std::vector<uint32_t> merged_types_;  // for each of the dump's types, its name's number
  std::vector<uint32_t> objects_;       // by node
  bool is_damaged_ = false;
};

void remark_on(const Dump& dump, FinishedFile& file) {
  if (std::any_of(dump.types.begin(), dump.types.end(),
                  [](const NodeType& type) { return type.weight != 1; })) {
    file.note(
        "the file is a sample of the heap, so its figures are estimates, retained sizes most of all, and "
        "rare "
        "types may be missing");
  }
  if (dump.version < first_version_with_weights)
    file.note(
        "so old a gcdump may be a sample of the heap, and is not scaled up; its figures are lower bounds");
  // The file does not say that it was stopped. Only that tool leaves out the process.
  constexpr uint32_t most_nodes_of_the_tool = 10'000'000;
  if (dump.node_count() >= most_nodes_of_the_tool && dump.process_id == 0) {
    file.warn("truncated",
              fmt::format("dotnet-gcdump stops at {} objects, so the heap is probably larger than this file "
                          "says; `pvanalyze collect -p PID --profile heap` takes all of it",
                          grouped(most_nodes_of_the_tool)));
  }
}

}  // namespace

bool is_gcdump(Bytes start) {
  return first_serialized_object(start).value_or("").find("GCHeapDump") != std::string_view::npos;
}

std::unique_ptr<EventSource> open(input::Input input) {
  const auto graph = std::make_shared<const ObjectGraph>(input.whole());
  const Dump& dump = graph->dump();

  FinishedFile file;
  file.header.format_version = dump.version;
  file.header.pointer_size = dump.pointer_size;
  if (dump.process_id != 0) file.header.process = ProcessId{dump.process_id};
  file.damage.truncated = dump.is_cut;
  file.damage.damaged_blocks = graph->is_damaged() && !dump.is_cut ? 1 : 0;
  remark_on(dump, file);

  finished::Process process;
  process.process_name = dump.process_name;
  file.add(0, std::move(process));
  Heap heap;
  heap.type_names = graph->type_names();
  heap.roots = graph->roots();
  heap.for_each_object = [graph](const Heap::Visitor& visit) { graph->for_each_object(visit); };
  heap.is_whole = !dump.is_cut && !graph->is_damaged();
  file.add(0, std::move(heap));
  return source_of(std::move(file), ".gcdump");
}

}  // namespace pvanalyze::gcdump

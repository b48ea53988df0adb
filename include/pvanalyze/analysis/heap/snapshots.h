// The heap snapshots in a trace. A snapshot is the bulk events of one GC, or another tool's finished graph.
// A graph is kept only until it is complete, and then boiled down to figures by type.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/heap/snapshot.h"
#include "pvanalyze/symbols/type_names.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

class HeapSnapshots : Analyzer {
 public:
  enum class Detail : uint8_t { totals, types };

  HeapSnapshots(Dispatcher& events, Detail detail);
  ~HeapSnapshots();

  // Call it after the pass. It warns of an incomplete snapshot.
  void finish();

  // Those that began in the window, in the order in which they ended.
  const std::vector<HeapTotals>& totals() const { return totals_; }

  // With Detail::types. Both are of the process that has the last snapshot, and null if there is none.
  const HeapSnapshot* first() const;
  const HeapSnapshot* last() const;

 private:
  struct Reading;
  struct Process;

  template <class Batch>
  void follow();
  Process& process_of(ProcessId id);
  Reading& reading_of(const Event& event);
  void close(ProcessId id, bool has_ended);
  void name_types(HeapSnapshot& snapshot) const;
  void keep(HeapSnapshot snapshot);

  Dispatcher& events_;
  Detail detail_;
  std::map<ProcessId, std::unique_ptr<Process>> processes_;
  std::vector<HeapTotals> totals_;
  std::optional<TypeNames> names_;
  bool has_damaged_one_ = false;  // whose file is at fault, and not its recording
};

}  // namespace pvanalyze

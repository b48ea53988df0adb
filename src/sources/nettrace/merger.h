// Takes decoded batches in file order, resolves what their records refer to, and dispatches them in time
// order. All that depends on earlier blocks happens here, on one thread.
#pragma once

#include <memory>

#include "batch.h"
#include "pvanalyze/sources/nettrace/capture_threads.h"
#include "pvanalyze/trace/time_sorter.h"
#include "side_tables.h"

namespace pvanalyze::nettrace {

// Whether a sequence point of version 6 ends the life of the metadata ids.
bool forgets_metadata(const Block& block, Dialect dialect);

class Merger {
 public:
  Merger(const FileHeader& header, TypeTable& types, EventFeed feed);

  // Blocks that end beyond `intact_size` are left out.
  void merge(const std::shared_ptr<Batch>& batch, uint64_t intact_size);

  // Dispatches the events that wait for proof that nothing earlier will come.
  void release_all();

  // Dispatches what still waits. The report does not yet say whether the file is truncated.
  PassReport finish();

 private:
  bool merge_other_block(const Block& block);
  void merge_events(const std::shared_ptr<Batch>& batch, const DecodedBlock& decoded, size_t first_run);
  void add_run(const std::shared_ptr<Batch>& batch, size_t begin, size_t end, uint32_t rank);
  void resolve_v6(Batch& batch, std::span<Record> records);
  bool read_sequence_point(Bytes block);
  bool read_removed_threads(Bytes block);

  bool is_v6_;
  TypeTable& types_;
  EventFeed feed_;
  CaptureThreads capture_threads_;
  RegionStacks stacks_;
  ThreadTable threads_;
  LabelLists labels_;
  TimeSorter<Record> sorter_;
  PassReport report_;
};

}  // namespace pvanalyze::nettrace

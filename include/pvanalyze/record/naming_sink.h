// Gives a trace the names and lines that its stacks need, and no others, on its way to another sink.
//
// A rundown lists every method of the process, which in a service is most of a short trace. This leaves out
// those that are in no stack, so all stacks must come before it. At the end it adds the lines of the others.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/record/needed_methods.h"
#include "pvanalyze/record/pdb_search.h"
#include "pvanalyze/record/renumbering.h"
#include "pvanalyze/record/runtime_stream.h"
#include "pvanalyze/sources/nettrace/block_content.h"

namespace pvanalyze::record {

class NamingSink final : public TraceSink {
 public:
  NamingSink(PdbSearch pdbs, TraceSink& next);

  void begin(const TraceHeader& header) override;
  void add(const TraceBlock& block) override;
  void end(bool is_whole) override;

  // After the end, for the user: the PDBs that were found and could not be used.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  enum class Role : uint8_t { other, il_map, needed_method, unneeded_method };

  // In a rundown the map from a method's machine code to its IL comes just before the method.
  struct HeldMap {
    nettrace::RecordHeader header;
    std::vector<uint8_t> payload;
  };

  void add_needed_events(const TraceBlock& block);
  void release_map(bool is_needed);
  void put(bool is_needed, const nettrace::RecordHeader& header, Bytes payload);
  void flush();
  void add_lines(bool is_whole);

  PdbSearch pdbs_;
  TraceSink& next_;
  BlockEvents reader_;
  NeededMethods methods_{reader_.events()};
  std::map<const uint8_t*, Role> roles_;  // of the rundown's records in this block, by payload
  std::optional<HeldMap> held_map_;
  Renumbering numbers_;
  nettrace::RecordWriter kept_;
  bool has_listed_method_ = false;
  size_t pointer_size_ = 8;
  Ticks latest_ticks_ = 0;
  std::vector<std::string> notes_;
};

}  // namespace pvanalyze::record

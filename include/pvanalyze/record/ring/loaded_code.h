// A rundown that is always at hand, so that stacks have names even if the process is killed. It starts from a
// real one, and follows the code that the runtime loads and unloads. Precompiled code comes into use without
// an event, so it also notices addresses that it cannot name, for which another real rundown is due.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pvanalyze/record/runtime_stream.h"

namespace pvanalyze::record {

class LoadedCode {
 public:
  LoadedCode();
  LoadedCode(const LoadedCode&) = delete;
  LoadedCode& operator=(const LoadedCode&) = delete;

  // The recording's own stream.
  void begin(const TraceHeader& header);
  void add(const TraceBlock& block);
  bool has_seen_rundown() const { return has_seen_rundown_; }

  // Whether a stack has had an address that is in no method, and that no rundown has been asked about.
  bool has_new_addresses() const;

  // Takes the whole trace of a session that had only a rundown. Returns whether that named a new address.
  bool update(Bytes trace);

  void write_as_rundown(TraceSink& sink, Ticks ticks) const;

 private:
  struct Listed {
    uint32_t event_id = 0;  // in a rundown
    uint32_t version = 0;
    std::string payload;
  };

  struct Entry {
    Listed event;
    Ticks ticks = 0;
    std::optional<Listed> il_map;  // of a method
  };

  struct Method {
    uint64_t end = 0;
    uint64_t entry = 0;
  };

  static Listed listed_as(uint32_t event_id, const Event& event);
  static std::vector<Entry> read_rundown(Bytes trace);
  void add_entry(Entry entry);
  void note_addresses(const TraceBlock& stacks);
  bool names(uint64_t address) const;

  BlockEvents stream_;
  size_t pointer_size_ = 8;
  std::map<uint64_t, Entry> entries_;   // numbered as they came
  std::map<uint64_t, Method> methods_;  // by their first address
  uint64_t next_entry_ = 0;
  std::set<uint64_t> new_addresses_;
  std::set<uint64_t> nameless_addresses_;  // of stubs and native code
  bool has_seen_rundown_ = false;
};

}  // namespace pvanalyze::record

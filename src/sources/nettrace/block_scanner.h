// Finds the blocks of a trace, touching only their headers.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "pvanalyze/sources/nettrace/file_header.h"

namespace pvanalyze::nettrace {

struct Block {
  BlockKind kind = BlockKind::damaged;
  Bytes content;
  uint64_t end = 0;                   // as an offset into the input
  std::shared_ptr<const void> owner;  // keeps the content; null if that lies in a mapping
};

class BlockScanner {
 public:
  // The window is at the start of the trace.
  BlockScanner(input::ByteWindow& window, const FileHeader& header);

  // Bytes that are no block come as one damaged block, up to the next good one.
  std::optional<Block> next();

  // Whether `next` can answer without waiting for a stream beyond the deadline.
  bool next_arrives(input::Deadline deadline);

  // Whether the trace lacks its end. Known once `next` has given nothing.
  bool truncated() const { return truncated_; }

  bool found_second_trace() const { return found_second_trace_; }

  // In place of `truncated`, for a scan that stops early. It goes by the last bytes of a mapping; a stream's
  // are unknown.
  bool seems_truncated() const;

 private:
  // What lies at the position: a block, or else how many bytes are needed to tell, or else neither.
  struct Finding {
    std::optional<Block> block;
    size_t bytes_needed = 0;
  };

  Finding look(Bytes ahead) const;
  Finding look_and_wait();
  std::optional<Block> recover_in_objects(bool ran_out);
  std::optional<Block> end_v6_blocks(bool ran_out);
  bool find_object();
  void pass_over(size_t count);
  std::optional<Block> finish(bool truncated, bool damaged);
  bool is_end_marker(std::string_view last_bytes) const;

  input::ByteWindow& window_;
  Dialect dialect_;
  std::string last_bytes_;  // of those that were passed over
  bool finished_ = false;
  bool truncated_ = false;
  bool found_second_trace_ = false;
};

}  // namespace pvanalyze::nettrace

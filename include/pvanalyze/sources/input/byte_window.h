// One reading of an input, from its start to its end. It makes a mapped file and a stream look alike to a
// parser: the bytes ahead are always in one piece.
//
// Of a mapping it hands out views. A stream it reads into chunks, which last while someone holds their
// `owner`; a view without one is valid until the next call of `ahead` or `arrives`.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "pvanalyze/base/byte_stream.h"
#include "pvanalyze/base/storage.h"

namespace pvanalyze::input {

using Deadline = std::chrono::steady_clock::time_point;

inline Deadline deadline_in(std::chrono::milliseconds patience) {
  return std::chrono::steady_clock::now() + patience;
}

class ByteWindow {
 public:
  explicit ByteWindow(std::shared_ptr<const Storage> storage);
  explicit ByteWindow(std::unique_ptr<ByteStream> stream) : stream_(std::move(stream)) {}
  ByteWindow(const ByteWindow&) = delete;
  ByteWindow& operator=(const ByteWindow&) = delete;
  ~ByteWindow();

  // All that is at hand from the position on. It waits for `count` bytes, so fewer mean the input's end.
  Bytes ahead(size_t count) {
    while (ahead_.size() < count && stream_ && !ended_) read_more();
    return ahead_;
  }

  // Whether `ahead(count)` can answer without waiting beyond the deadline.
  bool arrives(size_t count, Deadline deadline);

  // Moves on by at most what `ahead` gave.
  void advance(size_t count) {
    ahead_ = ahead_.subspan(count);
    offset_ += count;
  }

  // See ByteStream.
  void work_ahead() {
    if (stream_) stream_->work_ahead();
  }

  uint64_t offset() const { return offset_; }

  // Keeps what `ahead` last gave. Null for a mapping, which lasts as long as the window.
  std::shared_ptr<const void> owner() const { return chunk_; }

  // Null for a stream.
  const std::shared_ptr<const Storage>& storage() const { return storage_; }

  // Lets the system drop a mapping's pages before that offset from memory. They can still be read.
  void release_pages(uint64_t offset);

  // For a reader that has finished with the bytes before that offset.
  std::optional<double> share_done(uint64_t offset) const;

 private:
  struct Chunk;

  void read_more();
  void start_chunk();

  std::shared_ptr<const Storage> storage_;
  std::unique_ptr<ByteStream> stream_;
  std::shared_ptr<Chunk> chunk_;
  std::vector<std::shared_ptr<Chunk>> earlier_chunks_;
  Bytes ahead_;
  uint64_t offset_ = 0;
  uint64_t released_ = 0;
  bool ended_ = false;
};

}  // namespace pvanalyze::input

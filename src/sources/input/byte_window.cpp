#include "pvanalyze/sources/input/byte_window.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <utility>

namespace pvanalyze::input {
namespace {

constexpr size_t window_chunk_bytes = size_t{1} << 20;
constexpr size_t most_chunks_kept = 32;

}  // namespace

// Its bytes are left as they come, so that a small input touches few pages.
struct ByteWindow::Chunk {
  explicit Chunk(size_t bytes) : begin(static_cast<uint8_t*>(::operator new(bytes))), capacity(bytes) {}
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;
  ~Chunk() { ::operator delete(begin); }

  uint8_t* begin;
  size_t capacity;
  size_t size = 0;
};

ByteWindow::ByteWindow(std::shared_ptr<const Storage> storage)
    : storage_(std::move(storage)), ahead_(storage_->bytes()) {}

ByteWindow::~ByteWindow() {
  if (storage_) storage_->give_back(0, storage_->bytes().size());
}

bool ByteWindow::arrives(size_t count, Deadline deadline) {
  using std::chrono::milliseconds;
  while (ahead_.size() < count && stream_ && !ended_) {
    const auto left = std::chrono::ceil<milliseconds>(deadline - std::chrono::steady_clock::now());
    if (!stream_->wait(std::max(left, milliseconds(0)))) return false;
    read_more();
  }
  return true;
}

void ByteWindow::read_more() {
  if (!chunk_ || chunk_->size == chunk_->capacity) start_chunk();
  const size_t count = stream_->read({chunk_->begin + chunk_->size, chunk_->capacity - chunk_->size});
  chunk_->size += count;
  ahead_ = {ahead_.data(), ahead_.size() + count};
  ended_ = count == 0;
}

// A chunk is at most twice what has really come, whatever size the input declares. One that nobody holds
// any more is used again, since fresh memory costs more than reading a pipe does.
void ByteWindow::start_chunk() {
  const size_t capacity = std::max(window_chunk_bytes, 2 * ahead_.size());
  const auto spare = std::find_if(earlier_chunks_.begin(), earlier_chunks_.end(), [&](const auto& chunk) {
    return chunk.use_count() == 1 && chunk->capacity >= capacity;
  });
  std::shared_ptr<Chunk> next;
  if (spare == earlier_chunks_.end()) {
    next = std::make_shared<Chunk>(capacity);
  } else {
    next = std::move(*spare);
    earlier_chunks_.erase(spare);
  }
  std::copy(ahead_.begin(), ahead_.end(), next->begin);
  next->size = ahead_.size();
  ahead_ = {next->begin, next->size};
  if (chunk_ && chunk_->capacity == window_chunk_bytes && earlier_chunks_.size() < most_chunks_kept) {
    earlier_chunks_.push_back(chunk_);
  }
  chunk_ = std::move(next);
}

void ByteWindow::release_pages(uint64_t offset) {
  constexpr uint64_t step = uint64_t{8} << 20;
  // Stacks, and events that wait for their turn, are read for a while after they were passed. So the latest
  // pages are left, and earlier ones that have come back in are given back again.
  constexpr uint64_t left = uint64_t{3} << 20;
  constexpr uint64_t overlap = uint64_t{24} << 20;
  if (!storage_ || offset < released_ + step) return;
  storage_->give_back(released_ - std::min(released_, overlap), offset - left);
  released_ = offset;
}

std::optional<double> ByteWindow::share_done(uint64_t offset) const {
  if (stream_) return stream_->share_done();
  return static_cast<double>(offset) / static_cast<double>(std::max<size_t>(storage_->bytes().size(), 1));
}

}  // namespace pvanalyze::input

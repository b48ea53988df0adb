#include "block_scanner.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/base/limits.h"

namespace pvanalyze::nettrace {
namespace {

constexpr size_t blank_sample_bytes = 4096;

// A crash can leave a file with a tail of zeros that were never written.
bool is_blank(Bytes rest) {
  const Bytes sample = rest.first(std::min<size_t>(rest.size(), blank_sample_bytes));
  return std::all_of(sample.begin(), sample.end(), [](uint8_t byte) { return byte == 0; });
}

constexpr std::string_view serializer_signature = "!FastSerialization.1";
constexpr std::string_view v6_signature{"Nettrace\0\0\0\0\x06\0\0\0", 16};

bool holds_start_of_trace(std::string_view bytes) {
  return bytes.find(serializer_signature) != std::string_view::npos ||
         bytes.find(v6_signature) != std::string_view::npos;
}

}  // namespace

BlockScanner::BlockScanner(input::ByteWindow& window, const FileHeader& header)
    : window_(window), dialect_(header.dialect) {
  window_.advance(std::min(header.first_block, window_.ahead(header.first_block).size()));
}

std::optional<Block> BlockScanner::next() {
  if (finished_) return std::nullopt;
  Finding finding = look_and_wait();
  if (finding.block) {
    window_.advance(finding.block->end - window_.offset());
    return std::move(finding.block);
  }
  const bool ran_out = finding.bytes_needed > 0;
  return dialect_ == Dialect::v6 ? end_v6_blocks(ran_out) : recover_in_objects(ran_out);
}

bool BlockScanner::next_arrives(input::Deadline deadline) {
  if (finished_ || window_.storage() != nullptr) return true;
  while (true) {
    const Finding finding = look(window_.ahead(0));
    if (finding.block) return true;
    // An end, or damage, is judged by what follows it.
    const size_t needed = finding.bytes_needed > 0 ? finding.bytes_needed : 2 * blank_sample_bytes;
    if (!window_.arrives(needed, deadline)) return false;
    if (finding.bytes_needed == 0 || window_.ahead(needed).size() < needed) return true;
  }
}

bool BlockScanner::seems_truncated() const {
  return window_.storage() != nullptr && !is_end_marker(as_chars(window_.storage()->bytes()));
}

BlockScanner::Finding BlockScanner::look(Bytes ahead) const {
  const Framing found = find_block(ahead, window_.offset(), dialect_);
  if (found.state == Framing::State::no_block) return {};
  // A stream would have to be held in memory to learn whether such a size is true.
  const bool is_oversized = found.size > limits::block_bytes;
  if (found.state == Framing::State::incomplete) return {.bytes_needed = is_oversized ? 0 : found.size};
  if (is_oversized) limits::refuse("the size of a block in bytes", limits::block_bytes);
  return {Block{found.kind, found.content, window_.offset() + found.size, window_.owner()}};
}

// If bytes are still needed after this, the input has ended.
BlockScanner::Finding BlockScanner::look_and_wait() {
  for (size_t needed = 1;;) {
    const Bytes ahead = window_.ahead(needed);
    Finding finding = look(ahead);
    if (finding.bytes_needed == 0 || ahead.size() < needed) return finding;
    needed = finding.bytes_needed;
  }
}

// These blocks have no signature, so nothing can be found after a wrong size.
std::optional<Block> BlockScanner::end_v6_blocks(bool ran_out) {
  if (ran_out) return finish(true, false);
  const size_t content_size = ByteReader(window_.ahead(0)).u32();  // of the block that ends the trace
  window_.advance(sizeof(uint32_t) + content_size);
  const Bytes rest = window_.ahead(blank_sample_bytes);
  if (rest.empty()) return finish(false, false);
  const bool blank_tail = is_blank(rest);
  find_object();
  return found_second_trace_ ? finish(false, false) : finish(blank_tail, !blank_tail);
}

std::optional<Block> BlockScanner::recover_in_objects(bool ran_out) {
  const Bytes rest = window_.ahead(blank_sample_bytes);
  const bool at_end = !rest.empty() && rest.front() == end_of_trace;
  const bool is_cut = ran_out || is_blank(rest);
  if (find_object()) return Block{BlockKind::damaged, {}, window_.offset(), nullptr};
  if (at_end) return finish(false, false);
  if (is_cut || found_second_trace_) return finish(true, false);
  return finish(!is_end_marker(last_bytes_), true);
}

// Moves on to the next good block, or else to the end. A second trace is the end, since its ids would be
// taken for those of the first.
bool BlockScanner::find_object() {
  const std::string_view opening = object_opening(dialect_);
  const size_t overlap = serializer_signature.size();
  last_bytes_.clear();
  while (true) {
    const std::string_view ahead = as_chars(window_.ahead(2 * overlap));
    const size_t found = ahead.find(opening, 1);
    found_second_trace_ = holds_start_of_trace(ahead.substr(0, found));
    if (found_second_trace_) return false;
    if (found == std::string_view::npos && ahead.size() < 2 * overlap) {
      pass_over(ahead.size());
      return false;
    }
    pass_over(found == std::string_view::npos ? ahead.size() - overlap : found);
    if (dialect_ == Dialect::v6) continue;
    const Finding finding = look_and_wait();
    if (finding.block && finding.block->kind != BlockKind::damaged) return true;
  }
}

void BlockScanner::pass_over(size_t count) {
  constexpr size_t kept = 4;
  last_bytes_ += as_chars(window_.ahead(0).first(count).last(std::min(count, kept)));
  last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), kept));
  window_.advance(count);
}

std::optional<Block> BlockScanner::finish(bool truncated, bool damaged) {
  finished_ = true;
  truncated_ = truncated;
  const uint64_t end = window_.offset();
  // An archive's checksum is at its end, and the writer of a pipe should not be cut off.
  while (!window_.ahead(1).empty()) window_.advance(window_.ahead(1).size());
  if (!damaged) return std::nullopt;
  return Block{BlockKind::damaged, {}, end, nullptr};
}

bool BlockScanner::is_end_marker(std::string_view last_bytes) const {
  using namespace std::string_view_literals;
  return last_bytes.ends_with(dialect_ == Dialect::v6 ? "\0\0\0\0"sv : "\x06\x01"sv);
}

}  // namespace pvanalyze::nettrace

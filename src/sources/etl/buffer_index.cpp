#include "buffer_index.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "file_header.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/limits.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/sources/etl/xpress.h"
#include "record.h"

namespace pvanalyze::etl {
namespace {

struct BufferHeader {
  uint32_t stored_size = 0;  // all three sizes include the header
  uint32_t saved_size = 0;
  uint32_t used_size = 0;
  uint16_t processor = 0;
  uint16_t flags = 0;

  explicit BufferHeader(Bytes bytes) {
    constexpr uint16_t wide_processor_number = 0x20;
    ByteReader reader(bytes);
    stored_size = reader.u32();
    saved_size = reader.u32();
    reader.skip(32);
    processor = reader.u16();
    reader.skip(6);
    used_size = reader.u32();
    flags = reader.u16();
    if ((flags & wide_processor_number) == 0) processor &= 0xFFU;
  }

  bool is_compressed() const { return (flags & 0x40) != 0; }
  bool tells_of_lost_events() const { return (flags & 0x2) != 0; }
  bool tells_of_a_lost_buffer() const { return (flags & 0x4) != 0; }

  bool fits(size_t bytes_left) const {
    return stored_size >= buffer_header_size && stored_size <= bytes_left &&
           used_size >= buffer_header_size &&
           used_size <=
               (is_compressed() ? limits::block_bytes : std::min<size_t>(stored_size, limits::block_bytes));
  }
};

// None if it does not start with a record. A driver's message has no time that we can rely on, so a buffer
// that starts with one is decompressed until an event comes.
std::optional<Ticks> first_ticks_of(const Buffer& buffer) {
  std::array<uint8_t, 24> space{};
  Bytes start = buffer.stored;
  if (buffer.is_compressed) {
    start = Bytes(space).first(std::min<size_t>(decompress_xpress(buffer.stored, space), space.size()));
  }
  ByteReader reader(start);
  const HeaderKind kind = header_kind_of(reader.u32());
  if (kind.size == 0) return std::nullopt;
  if (kind.family != Family::driver) {
    reader.skip(kind.size == 16 ? 4 : 12);
    return reader.i64();
  }
  std::vector<uint8_t> whole(buffer.is_compressed ? buffer.size : 0);
  decompress_xpress(buffer.stored, whole);
  RecordReader records(buffer.is_compressed ? Bytes(whole) : buffer.stored);
  for (Record record; records.next(record);) {
    if (record.family != Family::driver) return record.ticks;
  }
  return earliest_ticks;
}

Buffer buffer_at(Bytes rest, const BufferHeader& header) {
  Buffer buffer;
  buffer.is_compressed = header.is_compressed();
  buffer.stored =
      rest.first(buffer.is_compressed ? header.stored_size : header.used_size).subspan(buffer_header_size);
  buffer.size = static_cast<uint32_t>(header.used_size - buffer_header_size);
  buffer.processor = header.processor;
  return buffer;
}

// Lets go of the pages behind a walk through a file.
void release_behind(const Storage& file, size_t offset, size_t& released) {
  constexpr size_t step = size_t{8} << 20;
  if (offset < released + step) return;
  file.give_back(released - std::min(released, step), offset);
  released = offset;
}

// After a buffer whose sizes make no sense, the chain is taken up again at the next place that looks like
// one.
size_t find_next_buffer(const Storage& file, size_t offset) {
  const Bytes bytes = file.bytes();
  for (size_t released = offset; offset + buffer_header_size < bytes.size(); ++offset) {
    release_behind(file, offset, released);
    const Bytes rest = bytes.subspan(offset);
    // The first size alone rules out nearly every place, and this loop can cross gigabytes.
    const uint32_t stored_size = ByteReader(rest).u32();
    if (stored_size < buffer_header_size || stored_size > rest.size()) continue;
    const BufferHeader header(rest);
    if (!header.fits(rest.size()) || header.saved_size != header.used_size) continue;
    Buffer buffer = buffer_at(rest, header);
    buffer.size = std::min<uint32_t>(buffer.size, 24);
    buffer.stored = buffer.stored.first(std::min<size_t>(buffer.stored.size(), 64));
    if (first_ticks_of(buffer)) return offset;
  }
  return bytes.size();
}

void check_compression(const FileHeader& header) {
  enum : uint16_t { lznt1 = 2, xpress = 3, xpress_huffman = 4 };
  const uint16_t algorithm = header.compression.value_or(xpress);
  if (algorithm == xpress) return;
  std::string name = fmt::format("an unknown algorithm (number {})", algorithm);
  if (algorithm == lznt1) name = "LZNT1";
  if (algorithm == xpress_huffman) name = "XPRESS with Huffman coding";
  throw InputError(
      fmt::format("it is an ETL file compressed with {}, and pvanalyze reads only plain XPRESS; on "
                  "Windows, 'xperf -merge IN.etl OUT.etl' writes it without compression",
                  name));
}

// Walks the chain of one file.
class ChainWalk {
 public:
  ChainWalk(const Storage& file, const FileHeader& header, std::vector<Buffer>& buffers)
      : file_(file), header_(header), buffers_(buffers) {}

  Damage run() {
    const Bytes bytes = file_.bytes();
    size_t released = 0;
    size_t search_from = buffer_header_size;
    for (size_t offset = 0; offset < bytes.size();) {
      release_behind(file_, offset, released);
      const BufferHeader header(bytes.subspan(offset));
      if (header.fits(bytes.size() - offset)) {
        add(bytes.subspan(offset), header);
        search_from = offset + buffer_header_size;  // It may be this buffer's size that leads astray.
        offset += header.stored_size;
        continue;
      }
      const size_t next = find_next_buffer(file_, search_from);
      // Windows may reserve more of a file than it writes.
      if (next == bytes.size()) damage_.truncated = header.stored_size != 0 || bytes.size() - offset < 4;
      if (next < bytes.size()) ++damage_.damaged_blocks;
      offset = next;
    }
    if (found_ < header_.buffers_kept && damage_.damaged_blocks == 0) damage_.truncated = true;
    damage_.lost_events = std::max<uint64_t>(damage_.lost_events, header_.events_lost);
    damage_.lost_buffers = std::max<uint64_t>(damage_.lost_buffers, header_.buffers_lost);
    return damage_;
  }

 private:
  void add(Bytes rest, const BufferHeader& header) {
    ++found_;
    if (header.is_compressed()) check_compression(header_);
    if (header.tells_of_lost_events()) ++damage_.lost_events;
    if (header.tells_of_a_lost_buffer()) ++damage_.lost_buffers;
    Buffer buffer = buffer_at(rest, header);
    if (buffer.size == 0) return;

    decompressed_ += buffer.size;
    const uint64_t limit =
        std::max(limits::expansion_allowance, limits::expansion_ratio * file_.bytes().size());
    if (decompressed_ > limit) limits::refuse("the size after decompression, in bytes,", limit);

    // A buffer without a sound first record is counted as damaged when its turn comes.
    buffer.first_ticks = first_ticks_of(buffer).value_or(earliest_ticks);
    buffer.rank = static_cast<uint32_t>(buffers_.size());
    buffers_.push_back(buffer);
  }

  const Storage& file_;
  const FileHeader& header_;
  std::vector<Buffer>& buffers_;
  Damage damage_;
  uint64_t found_ = 0;
  uint64_t decompressed_ = 0;
};

}  // namespace

BufferIndex::BufferIndex(std::vector<std::shared_ptr<const Storage>> files) : files_(std::move(files)) {
  for (const std::shared_ptr<const Storage>& file : files_) add_file(*file, file == files_.front());
  sort_by(buffers_, &Buffer::first_ticks);
  release_pages();
}

void BufferIndex::add_file(const Storage& file, bool is_main) {
  FileHeader header;
  try {
    header = read_file_header(file.bytes());
  } catch (const InputError&) {
    if (is_main) throw;
    ++damage_.damaged_blocks;
    return;
  }
  // The files share one clock, and the earliest gives time 0.
  if (is_main) header_ = header.trace;
  if (header.trace.clock.start_ticks < header_.clock.start_ticks) header_.clock = header.trace.clock;

  const Damage found = ChainWalk(file, header, buffers_).run();
  damage_.truncated = damage_.truncated || found.truncated;
  damage_.damaged_blocks += found.damaged_blocks;
  damage_.lost_events += found.lost_events;
  damage_.lost_buffers += found.lost_buffers;
}

Damage BufferIndex::damage() const {
  Damage damage = damage_;
  for (const std::shared_ptr<const Storage>& file : files_) {
    if (file->intact_size() < file->bytes().size()) damage.truncated = true;
  }
  return damage;
}

void BufferIndex::release_pages() const {
  for (const std::shared_ptr<const Storage>& file : files_) file->give_back(0, file->bytes().size());
}

}  // namespace pvanalyze::etl

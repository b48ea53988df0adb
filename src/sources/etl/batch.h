// Decompresses a few buffers and lists their records. Buffers depend on nothing, so any thread can do this.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "buffer_index.h"
#include "pvanalyze/base/hash.h"
#include "pvanalyze/trace/guid.h"
#include "record.h"

namespace pvanalyze::etl {

// All that tells one type of event from another. Its views point into a buffer.
struct TypeKey {
  Family family;
  uint8_t pointer_size;
  uint8_t opcode;
  bool is_plain_text;
  bool has_half_stack;
  uint16_t version;
  uint16_t id;
  Guid guid;
  std::string_view schema;
  std::string_view provider;

  bool operator==(const TypeKey&) const = default;
  size_t hash() const {
    return hash_of(guid.hash(), id, opcode, version, schema.empty() ? 0 : Hash()(schema));
  }
};

struct Entry {
  Ticks ticks;
  uint32_t offset;  // of the record
  uint32_t type;    // an index into Batch::types
};

struct DecodedBuffer {
  uint32_t rank = 0;
  uint16_t processor = 0;
  Bytes records;
  std::span<const Entry> entries;  // in time order, and without the samples of an idle processor
  Ticks last_ticks = earliest_ticks;
  bool is_damaged = false;
};

enum class Listing : uint8_t { all, for_first_pass };

class Batch {
 public:
  Batch(const TraceHeader& header, Listing listing) : header_(header), listing_(listing) {}

  // Takes new work, and keeps its memory for it.
  void assign(std::span<const Buffer> buffers) { buffers_ = buffers; }
  void run();

  const std::vector<DecodedBuffer>& decoded() const { return decoded_; }
  const std::vector<TypeKey>& types() const { return types_; }

 private:
  template <class Filter>
  [[gnu::flatten, gnu::noinline]] void list_records(DecodedBuffer& decoded, Filter filter);
  uint32_t kernel_type_index(const Record& record);
  [[gnu::noinline]] uint32_t type_index(const TypeKey& key);

  const TraceHeader& header_;
  Listing listing_;
  std::span<const Buffer> buffers_;
  std::vector<uint8_t> space_;
  std::vector<DecodedBuffer> decoded_;
  std::vector<Entry> entries_;
  std::vector<TypeKey> types_;
  HashMap<TypeKey, uint32_t> indexes_;
  std::array<std::pair<uint64_t, uint32_t>, 256> kernel_indexes_{};  // a cache: most records are the kernel's
};

}  // namespace pvanalyze::etl

// Unpacks the members of a gzip file one after another, from bytes that may be cut anywhere. It neither waits
// nor throws, so any thread may run it.
#pragma once

#include <zlib.h>

#include <cstdint>
#include <span>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze::input {

class Inflater {
 public:
  enum class State : uint8_t {
    in_member,
    after_member,
    // Nothing more comes after any of these.
    in_padding,  // what follows the last member is no gzip
    corrupt,
    wrong_checksum,
  };

  struct Step {
    size_t packed_bytes = 0;
    size_t unpacked_bytes = 0;
  };

  Inflater();
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  // Goes on until `packed` is used up or `room` is full. Each must have less than 4 GB.
  Step run(Bytes packed, std::span<uint8_t> room);

  State state() const { return state_; }
  bool has_stopped() const { return state_ >= State::in_padding; }

 private:
  static constexpr size_t signature_size = 2;

  State state_after(int status) const;

  z_stream stream_{};
  State state_ = State::in_member;
};

}  // namespace pvanalyze::input

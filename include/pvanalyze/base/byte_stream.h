// Bytes that come once and in order, as from a pipe, a socket or a decompressor.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>

namespace pvanalyze {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Waits for at least one byte, and returns how many it put in the buffer: 0 at the end. Throws InputError.
  virtual size_t read(std::span<uint8_t> buffer) = 0;

  // Waits at most that long for bytes or for the end. After true, `read` will not wait.
  virtual bool wait(std::chrono::milliseconds /*patience*/) { return true; }

  // From now on it may use a thread of its own to prepare what will be read next.
  virtual void work_ahead() {}

  // How much of it has been read, from 0 to 1, if that is known.
  virtual std::optional<double> share_done() const { return std::nullopt; }
};

}  // namespace pvanalyze

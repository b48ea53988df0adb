// A recorder starts a session as it is made, and ends it at the latest when it is destroyed. Its user calls
// `advance` until it has ended.
#pragma once

#include <cstdint>
#include <optional>

namespace pvanalyze::record {

enum class Ending : uint8_t {
  whole,
  cut_short,  // the process died
  garbled,
  silent,  // the runtime was asked to stop, and then sent nothing more
  abandoned,
};

class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder() = default;

  // Passes on what arrives within a few hundredths of a second.
  virtual void advance() = 0;

  // Asks for what is still missing, such as the rundown. Asking again does nothing.
  virtual void stop() = 0;

  // Ends without waiting for that.
  virtual void abandon() = 0;

  virtual bool is_stopping() const = 0;
  virtual std::optional<Ending> ending() const = 0;
};

}  // namespace pvanalyze::record

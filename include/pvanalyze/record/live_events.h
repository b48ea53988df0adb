// Analyses a recording while it goes on, with the parser that reads files.
#pragma once

#include <functional>
#include <string>

#include "pvanalyze/record/trace_sink.h"

namespace pvanalyze::record {

class LiveEvents {
 public:
  LiveEvents() = default;
  LiveEvents(const LiveEvents&) = delete;
  LiveEvents& operator=(const LiveEvents&) = delete;

  // For the recorder.
  TraceSink& sink() { return writer_; }

  // Once the sink has been given it, and before `read`.
  TraceHeader header() const;

  // Calls `advance` whenever it needs more bytes, until that returns false. An event is delivered within a
  // few tenths of a second of its time.
  PassReport read(Dispatcher& events, const std::function<bool()>& advance);

 private:
  std::string unread_;
  TraceWriter writer_{[this](std::string_view bytes) { unread_ += bytes; }};
};

}  // namespace pvanalyze::record

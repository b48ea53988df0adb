// Analyses a recording while it goes on, with the parser that reads files.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "pvanalyze/trace/event_source.h"

namespace pvanalyze::record {

class LiveEvents {
 public:
  // For the recording's sink.
  void take(std::string_view bytes) { unread_ += bytes; }

  // Calls `advance` whenever it needs more bytes, until that returns false. An event is delivered within a
  // few tenths of a second of its time.
  PassReport read(Dispatcher& events, const std::function<bool()>& advance);

 private:
  std::string unread_;
};

}  // namespace pvanalyze::record

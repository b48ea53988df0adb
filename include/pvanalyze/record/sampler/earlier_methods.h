// Learns where the methods lie that a running process has compiled before its recording begins. Without that
// their frames cannot be unwound.
//
// The runtime lists them only when a session ends. That is asked for before sampling starts, so that the work
// of it is not taken for the program's. But the process goes on compiling until the recording's own session
// has begun, so a second session listens from before the list until then.
#pragma once

#include <optional>

#include "pvanalyze/record/eventpipe/side_session.h"
#include "pvanalyze/record/probe.h"
#include "pvanalyze/record/runtime_stream.h"
#include "pvanalyze/record/sampler/code_space.h"

namespace pvanalyze::record {

class EarlierMethods final : public Probe {
 public:
  // Returns once `code` has the list. Throws InputError.
  EarlierMethods(const Target& target, Milliseconds patience, CodeSpace& code);

  Milliseconds poll(Instant now, AddedEvents& events) override;
  void catch_up(Instant time, AddedEvents& events) override;

 private:
  std::optional<SideSession> listener_;
  StreamSplitter splitter_;
  BlockEvents compiled_meanwhile_;
  bool has_recording_begun_ = false;
};

}  // namespace pvanalyze::record

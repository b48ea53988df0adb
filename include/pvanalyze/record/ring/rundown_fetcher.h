// Keeps a LoadedCode up to date with real rundowns, each from a session of its own. A rundown costs the
// process CPU time, so they are spaced to take a twentieth of one core at most, and ever less while they
// bring nothing.
#pragma once

#include "pvanalyze/record/eventpipe/side_session.h"
#include "pvanalyze/record/ring/loaded_code.h"

namespace pvanalyze::record {

class RundownFetcher {
 public:
  // The rundowns list what the recording's own would.
  RundownFetcher(const Target& target, const SessionRequest& recording, Milliseconds patience,
                 LoadedCode& code);

  // Goes on with a rundown that is under way, or starts one that is due if it may.
  void advance(bool may_start);

  // Makes one due now, if any stack needs it.
  void hurry() { next_ = {}; }

  bool is_busy() const { return session_.has_value(); }

 private:
  void finish();

  const Target& target_;
  SessionRequest request_;
  Milliseconds patience_;
  LoadedCode& code_;
  std::optional<SideSession> session_;
  Instant began_ = now();
  Instant next_;
  Instant::duration pause_{};
};

}  // namespace pvanalyze::record

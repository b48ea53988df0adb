// A short session beside a recording's own. Most are stopped as soon as they have begun, and are started for
// what that brings about: a list of the loaded code, or a GC that writes the heap. Its user calls `advance`
// between its other work, and no call waits for long.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "pvanalyze/record/eventpipe/target.h"

namespace pvanalyze::record {

// Of the runtime's provider: turning it on causes a blocking gen2 GC.
inline constexpr uint64_t force_gc_keyword = 0x800000;

class SideSession {
 public:
  // Its trace holds only the rundown that the recording would end with.
  static SessionRequest for_rundown(SessionRequest recording);

  // Every session that has the heap's events turned on gets a snapshot.
  static SessionRequest for_heap_snapshot();

  // Its trace tells of each method that the JIT finishes.
  static SessionRequest for_compiled_methods();

  // Throws InputError with the reason alone, as `advance` does.
  SideSession(const Target& target, const SessionRequest& request, Milliseconds patience);
  SideSession(const SideSession&) = delete;
  SideSession& operator=(const SideSession&) = delete;
  ~SideSession();

  // Makes it last until `stop`, or until this object ends. `advance` then gives false once, as it has begun.
  void stay_open() { stays_open_ = true; }
  // Does nothing before it has begun, or a second time.
  void stop();

  // False once the session is over.
  bool advance();

  // What has arrived of its trace.
  std::string take_trace() { return std::exchange(trace_, {}); }

 private:
  void read_reply();

  const Target& target_;
  Milliseconds patience_;
  Instant deadline_;
  Channel stream_;
  std::optional<uint64_t> session_id_;
  std::optional<Channel> stop_channel_;
  bool stays_open_ = false;
  std::string reply_;
  std::string trace_;
};

}  // namespace pvanalyze::record

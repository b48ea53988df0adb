#include "pvanalyze/record/eventpipe/side_session.h"

#include <algorithm>
#include <array>
#include <thread>

#include "pvanalyze/base/errors.h"

namespace pvanalyze::record {

// Stopping a session disturbs the EventSources that it named, so this names none that exists.
SessionRequest SideSession::for_rundown(SessionRequest recording) {
  recording.providers = {{"Pvanalyze-Rundown"}};
  recording.buffer_mb = SessionRequest().buffer_mb;
  return recording;
}

SessionRequest SideSession::for_heap_snapshot() {
  return {.providers = {{"Microsoft-Windows-DotNETRuntime", force_gc_keyword}},
          .buffer_mb = 1,
          .wants_rundown = false};
}

SessionRequest SideSession::for_compiled_methods() {
  constexpr uint64_t jit_keyword = 0x10;
  return {.providers = {{"Microsoft-Windows-DotNETRuntime", jit_keyword, 5}}, .wants_rundown = false};
}

SideSession::SideSession(const Target& target, const SessionRequest& request, Milliseconds patience)
    : target_(target), patience_(patience), deadline_(now() + patience), stream_(target.connect(patience)) {
  if (!stream_.write(start_request(request).bytes(), patience)) throw InputError("it closed the connection");
}

// A runtime never notices that a session without events has lost its reader.
SideSession::~SideSession() {
  deadline_ = now() + std::chrono::seconds(1);
  try {
    while (!session_id_ && advance()) std::this_thread::sleep_for(Milliseconds(10));
    stop();
  } catch (const std::runtime_error&) {
    return;  // It does not answer.
  }
}

bool SideSession::advance() {
  std::array<uint8_t, 1 << 16> buffer;
  // The runtime waits while its bytes are unread, so a burst is read on.
  constexpr Milliseconds longest_burst{20};
  Milliseconds gap{0};
  for (const Instant end = now() + longest_burst; now() < end; gap = Milliseconds(2)) {
    const std::optional<size_t> count = stream_.read(buffer, gap);
    if (!count) return false;
    if (*count == 0) break;
    if (session_id_) {
      trace_ += as_chars(Bytes(buffer).first(*count));
      deadline_ = now() + patience_;
    } else {
      reply_ += as_chars(Bytes(buffer).first(*count));
      read_reply();
      if (session_id_ && stays_open_) return false;
      stop();
    }
  }
  if (now() >= deadline_) refuse_silence(patience_);
  return true;
}

void SideSession::read_reply() {
  if (reply_.size() < message_header_size) return;
  const std::optional<ReplyHeader> header = parse_reply_header(as_bytes(reply_));
  if (!header) throw InputError("its answer is not that of a .NET runtime");
  const Bytes payload = as_bytes(reply_).subspan(message_header_size);
  if (payload.size() < header->payload_size) return;
  if (!header->is_success) throw InputError("its runtime refused: " + failure_text(payload));
  trace_ = as_chars(payload.subspan(header->payload_size));
  session_id_ = ByteReader(payload).u64();
}

void SideSession::stop() {
  constexpr Milliseconds patience{5000};
  if (!session_id_ || stop_channel_) return;
  deadline_ = now() + patience_;
  stop_channel_.emplace(target_.connect(std::min(patience, patience_)));
  stop_channel_->write(stop_request(*session_id_).bytes(), patience);
}

}  // namespace pvanalyze::record

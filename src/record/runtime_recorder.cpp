#include "pvanalyze/record/runtime_recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "pvanalyze/base/cpu_probe.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/task.h"

namespace pvanalyze::record {
namespace {

constexpr Milliseconds longest_advance{50};
constexpr Milliseconds last_word_patience{1000};

Milliseconds time_to_wait_for(Instant next_poll) {
  const Instant start = now();
  return std::chrono::ceil<Milliseconds>(std::clamp(next_poll, start, start + longest_advance) - start);
}

}  // namespace

RuntimeRecorder::RuntimeRecorder(Target& target, RecordingPlan plan, TraceSink& sink)
    : target_(target),
      plan_(std::move(plan)),
      shortened_(sink),
      copier_(open_probes(plan_.shortens_jit_decisions ? shortened_ : sink)),
      buffer_(size_t{256} << 10) {
  try {
    start();
  } catch (const InputError& error) {
    hang_up();
    throw InputError(fmt::format("cannot record {}: {}", target.label(), error.what()));
  } catch (...) {
    hang_up();
    throw;
  }
}

RuntimeRecorder::~RuntimeRecorder() {
  hang_up();
}

TraceCopier RuntimeRecorder::open_probes(TraceSink& sink) {
  ProbeSetup setup{target_, plan_.session, plan_.patience};
  for (const ProbeOpener& open : plan_.probes) open(setup);
  notes_ = std::move(setup.notes);
  const std::chrono::nanoseconds clock_offset(target_.is_local ? clock_offset_ns(target_.id) : 0);
  return {plan_.session.providers, std::move(setup.probes), sink, now(), clock_offset};
}

void RuntimeRecorder::start() {
  stream_.emplace(target_.connect(plan_.patience));
  // The sampler already runs while the runtime enables the other providers, which can take half a second.
  copier_.poll(now());
  std::future<Reply> answer =
      start_task([&] { return ask(*stream_, start_request(plan_.session), plan_.patience); });
  while (answer.wait_for(time_to_wait_for(copier_.poll(now()))) != std::future_status::ready) {
  }
  const Reply reply = answer.get();
  if (!reply.is_success) throw InputError("its runtime refused: " + failure_text(reply.payload));
  session_id_ = ByteReader(reply.payload).u64();
  resume(target_, plan_.patience);  // Until then not even the header comes.

  const Deadline deadline(plan_.patience);
  while (!copier_.ticks_at(now())) {
    if (ending_ == Ending::garbled) throw InputError("what it sends is not a trace");
    if (ending_) throw InputError("it closed the connection before the trace began");
    deadline.check();
    advance();
  }
}

void RuntimeRecorder::advance() {
  if (ending_) return;
  const std::optional<size_t> count = stream_->read(buffer_, time_to_wait_for(copier_.poll(now())));
  if (!count) return end(Ending::cut_short);
  if (*count > 0) copier_.take(std::span(buffer_).first(*count), now());
  if (copier_.state() == TraceCopier::State::complete) return end(Ending::whole);
  if (copier_.state() == TraceCopier::State::garbled) return end(Ending::garbled);
  if (stop_ && stop_->is_overdue(*count, plan_.patience)) end(Ending::silent);
}

void RuntimeRecorder::stop() {
  if (stop_ || ending_) return;
  stop_ = Stop();
  copier_.stop_probes(now());
  send_stop(plan_.patience);
}

// A rundown takes as long as it takes, but a peer that drips bytes, or never stops sending, must not hold us.
bool RuntimeRecorder::Stop::is_overdue(size_t arrived_bytes, Milliseconds patience) {
  constexpr size_t least_progress = 64 << 10;
  bytes_since_progress += arrived_bytes;
  if (bytes_since_progress >= least_progress) *this = {asked_at};
  return now() - progress_at >= patience || now() - asked_at >= 20 * patience;
}

// The reply proves nothing, and does not come until the stream has been read. So it is not waited for.
void RuntimeRecorder::send_stop(Milliseconds patience) {
  if (!session_id_) return;
  try {
    stop_channel_.emplace(target_.connect(patience));
    stop_channel_->write(stop_request(*std::exchange(session_id_, std::nullopt)).bytes(), patience);
  } catch (const InputError&) {
    return;  // The process is ending, and then the stream ends too; or the silence will be noticed.
  }
}

// The stream is closed first, so that the runtime cannot block on writing to it.
void RuntimeRecorder::hang_up() {
  stream_.reset();
  send_stop(last_word_patience);
}

void RuntimeRecorder::end(Ending ending) {
  if (ending_) return;
  ending_ = ending;
  if (ending == Ending::whole || ending == Ending::cut_short) session_id_.reset();
  copier_.stop_probes(now());
  hang_up();
  copier_.flush();
}

}  // namespace pvanalyze::record

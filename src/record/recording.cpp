#include "pvanalyze/record/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "pvanalyze/base/errors.h"

namespace pvanalyze::record {
namespace {

constexpr Milliseconds shortest_reading_interval{20};
constexpr Milliseconds longest_advance{50};
constexpr Milliseconds last_word_patience{1000};

// A reading costs some microseconds for each thread. Past 100 ms the profile gets noticeably worse.
Milliseconds reading_interval(size_t thread_count) {
  return std::clamp(Milliseconds(thread_count / 5), shortest_reading_interval, Milliseconds(100));
}

}  // namespace

Recording::Recording(Target& target, const RecordingPlan& plan, Sink sink)
    : target_(target),
      patience_(plan.patience),
      copier_(plan.session.providers, std::move(sink)),
      probe_(plan.reads_kernel && target.is_local ? CpuProbe::open(target.id) : nullptr),
      buffer_(size_t{256} << 10) {
  try {
    start(plan);
  } catch (const InputError& error) {
    hang_up();
    throw InputError(fmt::format("cannot record {}: {}", target.label(), error.what()));
  } catch (...) {
    hang_up();
    throw;
  }
}

Recording::~Recording() {
  hang_up();
}

void Recording::start(const RecordingPlan& plan) {
  stream_.emplace(target_.connect(patience_));
  // The runtime writes the whole heap before it answers.
  const Milliseconds patience = plan.writes_heap ? 20 * patience_ : patience_;
  // The sampler already runs while the runtime enables the other providers, which can take half a second.
  read_kernel();
  std::future<Reply> answer =
      std::async(std::launch::async, [&] { return ask(*stream_, start_request(plan.session), patience); });
  while (answer.wait_for(shortest_reading_interval) != std::future_status::ready) read_kernel();
  const Reply reply = answer.get();
  if (!reply.is_success) throw InputError("its runtime refused: " + failure_text(reply.payload));
  session_id_ = ByteReader(reply.payload).u64();
  read_kernel();
  resume(target_, patience_);  // Until then not even the header comes.

  const Instant deadline = now() + patience_;
  while (size() == 0) {
    if (ending_ == Ending::garbled) throw InputError("what it sends is not a trace");
    if (ending_) throw InputError("it closed the connection before the trace began");
    if (now() >= deadline) refuse_silence(patience_);
    advance();
  }
}

void Recording::advance() {
  if (ending_) return;
  if (now() >= next_reading_) read_kernel();
  const Milliseconds wait =
      probe_ ? std::min(std::chrono::ceil<Milliseconds>(next_reading_ - now()), longest_advance)
             : longest_advance;
  const std::optional<size_t> count = stream_->read(buffer_, wait);
  if (!count) return end(Ending::cut_short);
  if (*count > 0) {
    copier_.take(std::span(buffer_).first(*count));
    last_heard_ = now();
  }
  if (copier_.state() == TraceCopier::State::complete) return end(Ending::whole);
  if (copier_.state() == TraceCopier::State::garbled) return end(Ending::garbled);
  if (is_stopping_ && now() - last_heard_ >= patience_) end(Ending::silent);
}

void Recording::stop() {
  if (is_stopping_ || ending_) return;
  is_stopping_ = true;
  read_kernel();
  probe_.reset();  // The rundown is not the program's work.
  send_stop(patience_);
  last_heard_ = now();
}

void Recording::read_kernel() {
  const std::optional<CpuReading> reading = probe_ ? probe_->read() : std::nullopt;
  if (!reading) return probe_.reset();
  next_reading_ = now() + reading_interval(reading->thread_count);
  copier_.add(*reading);
}

// The reply proves nothing, and does not come until the stream has been read. So it is not waited for.
void Recording::send_stop(Milliseconds patience) {
  if (!session_id_) return;
  try {
    stop_channel_.emplace(target_.connect(patience));
    stop_channel_->write(stop_request(*std::exchange(session_id_, std::nullopt)).bytes(), patience);
  } catch (const InputError&) {
    return;  // The process is ending, and then the stream ends too; or the silence will be noticed.
  }
}

// The stream is closed first, so that the runtime cannot block on writing to it.
void Recording::hang_up() {
  stream_.reset();
  send_stop(last_word_patience);
}

void Recording::end(Ending ending) {
  if (ending_) return;
  ending_ = ending;
  if (ending == Ending::whole || ending == Ending::cut_short) session_id_.reset();
  hang_up();
  copier_.finish();
}

}  // namespace pvanalyze::record

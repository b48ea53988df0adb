#include "pvanalyze/record/trace_copier.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/schema/clr/catalog.h"
#include "pvanalyze/sources/nettrace/block_content.h"

namespace pvanalyze::record {
namespace {

// The runtime sends what it has about every 100 ms. What it has not sent after this long does not exist.
constexpr Milliseconds longest_delivery{500};
constexpr Milliseconds quiet_writing_interval{200};

// The runtime reads the system's monotonic clock, as we do on most systems. If the trace's start does not fit
// that, the moment at which its header arrived stands for the start.
ClockPair pair_clocks(const Clock& trace, std::chrono::nanoseconds offset, Instant asked, Instant arrived) {
  constexpr std::chrono::seconds tolerance{30};
  const Instant start = ClockPair{Instant(-offset), 0, trace.ticks_per_second}.instant_at(trace.start_ticks);
  const bool fits = start > asked - tolerance && start < arrived + tolerance;
  return {fits ? start : arrived, trace.start_ticks, trace.ticks_per_second};
}

}  // namespace

TraceCopier::TraceCopier(const std::vector<Provider>& providers, Probes probes, TraceSink& sink, Instant now,
                         std::chrono::nanoseconds clock_offset)
    : sink_(sink), created_(now), clock_offset_(clock_offset), last_heard_(now), last_written_(now) {
  for (const auto& [name, keywords, level, arguments] : providers)
    added_.add(Instant(), collector::ProviderEnabled{{}, name, keywords, level, arguments});
  for (std::unique_ptr<Probe>& probe : probes) {
    probe->subscribe(runtime_.events());
    probes_.push_back({std::move(probe), now});
  }
  watch_for_rundown();
}

// A program that ends by itself starts its rundown without being asked to stop.
void TraceCopier::watch_for_rundown() {
  runtime_.events().subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    if (type.provider != clr::name_of(clr::Provider::rundown)) return std::nullopt;
    return Dispatcher::Subscription{[this](const Event& event) {
      if (!rundown_start_) rundown_start_ = event.ticks;
    }};
  });
}

void TraceCopier::take(Bytes bytes, Instant now) {
  last_heard_ = now;
  splitter_.take(bytes, *this);
}

void TraceCopier::begin(const TraceHeader& header) {
  clocks_ = pair_clocks(header.clock, clock_offset_, created_, last_heard_);
  runtime_.begin(header);
  added_.begin(header, *clocks_);
  sink_.begin(header);
  added_.write_until(header.clock.start_ticks, sink_);
}

void TraceCopier::add(const TraceBlock& block) {
  runtime_.add(block);
  if (rundown_start_ && clocks_ && !are_probes_done_) {
    const bool was_stopped = are_probes_stopped_;
    stop_probes(last_heard_);
    write_added_until(was_stopped ? latest_ticks : *rundown_start_);
    added_.discard_after(clocks_->instant_at(*rundown_start_));
    are_probes_done_ = true;
  }
  write_added_until(runtime_.complete_until());
  sink_.add(block);
  if (block.kind == BlockKind::sequence_point) added_.forget_stacks();
}

Instant TraceCopier::poll(Instant now) {
  Instant next = Instant::max();
  for (auto& [probe, next_poll] : probes_) {
    if (are_probes_stopped_) break;
    if (now >= next_poll) next_poll = now + probe->poll(now, added_);
    next = std::min(next, next_poll);
  }
  // A quiet runtime sends no block to put the added events before.
  if (clocks_ && now - last_heard_ >= longest_delivery && now - last_written_ >= quiet_writing_interval) {
    last_written_ = now;
    write_added_until(clocks_->ticks_at(now - longest_delivery));
  }
  return next;
}

void TraceCopier::stop_probes(Instant now) {
  if (std::exchange(are_probes_stopped_, true)) return;
  for (const ScheduledProbe& scheduled : probes_) scheduled.probe->stop(now, added_);
}

void TraceCopier::write_added_until(Ticks ticks) {
  if (!clocks_) return;
  for (const ScheduledProbe& scheduled : probes_) {
    if (!are_probes_done_) scheduled.probe->catch_up(clocks_->instant_at(ticks), added_);
  }
  added_.write_until(ticks, sink_);
}

void TraceCopier::flush() {
  write_added_until(latest_ticks);
}

void TraceCopier::close() {
  if (!clocks_) return;
  flush();
  const bool is_whole = state() == State::complete;
  // Other readers hold back the events that no sequence point follows.
  if (is_whole && added_.last_written() > runtime_.complete_until())
    sink_.add({BlockKind::sequence_point, nettrace::SequencePoint{added_.last_written()}.content().bytes()});
  end(is_whole);
}

Instant TraceCopier::end_time() const {
  return clocks_->instant_at(std::max(runtime_.complete_until(), added_.last_written())) +
         std::chrono::microseconds(1);
}

std::optional<Ticks> TraceCopier::ticks_at(Instant time) const {
  return clocks_ ? std::optional(clocks_->ticks_at(time)) : std::nullopt;
}

}  // namespace pvanalyze::record

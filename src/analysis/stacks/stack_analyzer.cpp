#include "pvanalyze/analysis/stacks/stack_analyzer.h"

#include <array>
#include <utility>

#include "pvanalyze/analysis/memory/allocation_notes.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

SampleDetail detail_for(const StackRequest& request) {
  if (request.with_tracks) return SampleDetail::times;
  if (request.options.by_thread || request.options.thread) return SampleDetail::threads;
  // A filter on frames also decides which waits count as left out.
  const bool needs_waits = request.source != StackSource::cpu || request.options.may_reject_frames();
  return needs_waits ? SampleDetail::all_stacks : SampleDetail::cpu_stacks;
}

}  // namespace

std::span<const StackSourceInfo> stack_sources() {
  static constexpr auto sources = std::to_array<StackSourceInfo>({
      {"cpu", "CPU", "CPU Time", Unit::milliseconds, &topics::cpu},
      {"threadtime", "Thread Time", "Thread Time", Unit::milliseconds, &topics::cpu},
      {"waiting", "Waiting", "Waiting Time", Unit::milliseconds, &topics::cpu},
      {"alloc", "Allocation", "Allocated Bytes", Unit::bytes, &topics::allocations},
      {"exceptions", "Exception", "Throws", Unit::count, &topics::exceptions,
       RuntimeFrames::exception_dispatch},
      {"contention", "Contention", "Lock Wait Time", Unit::milliseconds, &topics::contention,
       RuntimeFrames::lock_taking},
  });
  return sources;
}

StackAnalyzer::StackAnalyzer(Dispatcher& events, const TraceHeader& header, StackRequest request)
    : request_(std::move(request)),
      source_(stack_sources()[index_of(request_.source)]),
      remarks_(events.remarks()),
      sites_(events),
      builder_(sites_.code(), source_.unit, source_.runtime_frames, request_.options) {
  switch (request_.source) {
    case StackSource::alloc: allocations_.emplace(events, &sites_); break;
    case StackSource::exceptions:
      exceptions_.emplace(events, sites_, ExceptionOptions{.with_rethrow_origins = request_.with_rethrows});
      break;
    case StackSource::contention: contention_.emplace(events, sites_); break;
    default: samples_.emplace(events, sites_, header, Buckets(), detail_for(request_));
  }
}

Stacks StackAnalyzer::finish(double duration_ms) {
  switch (request_.source) {
    case StackSource::cpu: weigh_samples(ThreadStates::running); break;
    case StackSource::threadtime: weigh_samples(ThreadStates::all); break;
    case StackSource::waiting: weigh_samples(ThreadStates::waiting); break;
    case StackSource::alloc: weigh_allocations(); break;
    case StackSource::exceptions: weigh_throws(); break;
    case StackSource::contention: contention_->finish(duration_ms); add_timeless(contention_->weights());
  }
  Stacks stacks{source_, std::move(builder_.profile()), duration_ms, waiting_ms_, builder_.thread_frames()};
  stacks.unfiltered_amount = unfiltered_amount_;
  if (samples_) stacks.cpu_basis = samples_->basis();
  for (auto& [thread, track] : tracks_) {
    track.process = static_cast<int64_t>(thread.process);
    track.thread = static_cast<int64_t>(thread.thread);
    track.name = sites_.thread_names().title_of(thread);
    stacks.tracks.push_back(std::move(track));
  }
  return stacks;
}

void StackAnalyzer::weigh_samples(ThreadStates states) {
  const auto accepts = [this](const Origin& origin) { return builder_.accepts(sites_, origin); };
  double waiting_ms = 0;
  for (const SampleGroup& group : samples_->groups()) {
    if (!accepts(group.origin)) continue;
    waiting_ms += weight_of(group, ThreadStates::waiting).amount;
    if (is_among(group, states)) builder_.add(sites_, group.origin, weight_of(group, states));
  }
  if (samples_->measures_waiting()) waiting_ms_ = waiting_ms;
  unfiltered_amount_ = samples_->total(states).amount;
  if (states == ThreadStates::running) samples_->note_doubts_of_total();
  samples_->note_doubts_of_methods(states, accepts);
  if (!request_.with_tracks) return;
  samples_->replay([&](const CpuSamples::Stretch& stretch) {
    if (!is_among(stretch.samples, states)) return;
    const std::span<const double> amounts =
        states == ThreadStates::running ? stretch.cpu_ms : stretch.lengths_ms;
    for (size_t i = 0; i < amounts.size(); ++i)
      add_span(stretch.samples.origin, stretch.ends_ms[i], amounts[i]);
  });
}

void StackAnalyzer::weigh_allocations() {
  std::vector<AllocationRow> rows = rank_allocations(allocations_->groups(), TypeGrouping::type);
  std::erase_if(rows, [this](const AllocationRow& row) {
    const bool is_wanted = type_name_contains(row.name, request_.type);
    if (!is_wanted) unfiltered_amount_ += row.totals.bytes;
    return !is_wanted;
  });
  note_old_ticks(rows, remarks_);
  add_timeless(origins_of(rows));
}

void StackAnalyzer::weigh_throws() {
  std::vector<ExceptionRow> rows = exceptions_->by_type();
  std::erase_if(rows, [this](const ExceptionRow& row) {
    if (contains_ignoring_case(row.type, request_.type)) return false;
    for (const OriginWeight& entry : row.origins) unfiltered_amount_ += entry.weight.amount;
    return true;
  });
  if (!request_.with_rethrows) note_rethrows(rows, remarks_);
  add_timeless(origins_of(rows));
}

// These analyzers keep sums and no times, so on a track their stacks are laid end to end.
void StackAnalyzer::add_timeless(const std::vector<OriginWeight>& weights) {
  for (const auto& [origin, weight] : weights) {
    unfiltered_amount_ += weight.amount;
    builder_.add(sites_, origin, weight);
    if (request_.with_tracks) add_span(origin, 0, weight.amount);
  }
}

void StackAnalyzer::add_span(const Origin& origin, double end, double length) {
  const std::optional<PathId> path = builder_.path_of(sites_, origin);
  if (path && length > 0) tracks_[origin.thread].append(end, length, *path);
}

}  // namespace pvanalyze

#include "pvanalyze/record/sampler/kernel_sampler.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/schema/collector/sampler_events.h"

namespace pvanalyze::record {
namespace {

constexpr Milliseconds draining_interval{20};
constexpr Milliseconds close_draining_interval{5};
constexpr size_t most_held_samples = 1000;  // of 8 KiB each

}  // namespace

KernelSampler::KernelSampler(int64_t process, std::unique_ptr<SampleRings> rings,
                             std::unique_ptr<ProcessCode> code)
    : process_(process), rings_(std::move(rings)), code_(std::move(code)) {}

void KernelSampler::subscribe(Dispatcher& runtime_events) {
  code_.follow(runtime_events);
  inlined_calls_.follow(runtime_events);
}

Milliseconds KernelSampler::poll(Instant now, AddedEvents& events) {
  if (!std::exchange(is_sampling_, true)) {
    rings_->start();
    code_.read_mappings();  // The rings tell of those that come later.
  }
  drain(now, events);
  intervals_.change_due_ones();
  short_threads_.steer(now);
  return short_threads_.samples_closely() ? close_draining_interval : draining_interval;
}

void KernelSampler::stop(Instant now, AddedEvents& events) {
  drain(now, events);
  rings_->stop();
}

void KernelSampler::catch_up(Instant time, AddedEvents& events) {
  drain(record::now(), events);
  for (; !held_.empty() && held_.begin()->first <= time; held_.erase(held_.begin())) {
    const HeldSample& held = held_.begin()->second;
    store(held.moment, unwinder_.unwind(std::get<PerfSample>(parse_perf_record(held.record)).state).addresses,
          events);
  }
}

void KernelSampler::drain(Instant now, AddedEvents& events) {
  rings_->drain([&](const RingContent& content) {
    for_each_record(content, [&](Bytes record) { take(record, now, events); });
  });
}

void KernelSampler::take(Bytes record, Instant now, AddedEvents& events) {
  const PerfRecord parsed = parse_perf_record(record);
  if (const auto* const sample = std::get_if<PerfSample>(&parsed)) {
    if (sample->process == process_) take_sample(*sample, record, events);
  } else if (const auto* const mapped = std::get_if<PerfMapping>(&parsed)) {
    if (mapped->process == process_) code_.add(mapped->mapping);
  } else if (const auto* const start = std::get_if<PerfThreadStart>(&parsed)) {
    if (start->process == process_) short_threads_.note(*start, now);
  } else if (const auto* const end = std::get_if<PerfThreadEnd>(&parsed)) {
    if (end->process == process_) short_threads_.note(*end, now);
  } else if (const auto* const loss = std::get_if<PerfLoss>(&parsed)) {
    events.add(now, collector::LostSamples{{}, loss->count});
    code_.read_mappings();  // One of those may be among the lost records.
  }
}

void KernelSampler::take_sample(const PerfSample& sample, Bytes record, AddedEvents& events) {
  if (!short_threads_.keeps(sample)) return;
  const std::chrono::nanoseconds weight =
      ShortThreads::is_close(sample) ? ShortThreads::kept_weight : intervals_.weigh(sample);
  const SampledMoment moment{rings_->time_of(sample.time_ns), weight, rings_->inner_thread_id(sample.thread),
                             sample.is_in_kernel};
  const UnwoundStack stack = unwinder_.unwind(sample.state);
  if (!stack.has_guesses || held_.size() >= most_held_samples) return store(moment, stack.addresses, events);
  held_.emplace(moment.time, HeldSample{moment, {record.begin(), record.end()}});
}

void KernelSampler::store(const SampledMoment& moment, std::vector<uint64_t> stack, AddedEvents& events) {
  drop_thread_start(stack);
  for (size_t at = 0; at < stack.size(); ++at) {
    const uint64_t instruction = at == 0 ? stack[at] : stack[at] - 1;  // within the call
    native_names_.describe(instruction, moment.time, events);
    inlined_calls_.describe(instruction, moment.time, events);
  }
  if (!stack.empty()) hot_code_.count(stack.front(), moment.time, events);
  collector::KernelSample sample;
  sample.interval_us = static_cast<uint32_t>(moment.weight / std::chrono::microseconds(1));
  sample.covers_system_time = rings_->samples_system_time() ? 1 : 0;
  if (moment.is_in_kernel) {
    sample.place = collector::SamplePlace::kernel;
  } else if (!stack.empty() && follows_system_call(stack.front())) {
    sample.place = collector::SamplePlace::after_system_call;
  }
  events.add(moment.time, sample, {moment.thread, stack});
}

// The native frames under a thread's first managed method are the same in every stack, and other tools have
// no names for them.
void KernelSampler::drop_thread_start(std::vector<uint64_t>& stack) {
  const auto is_native = [this](uint64_t address) {
    const MappedCode* const mapped = code_.mapped_at(address);
    return mapped != nullptr && mapped->elf_address_of(address);
  };
  const auto outermost = std::find_if_not(stack.rbegin(), stack.rend(), is_native);
  if (outermost != stack.rend()) stack.erase(outermost.base(), stack.end());
}

bool KernelSampler::follows_system_call(uint64_t address) {
  const MappedCode* const mapped = code_.mapped_at(address);
  if (mapped == nullptr || !mapped->elf_address_of(address)) return false;
  return as_chars(code_.code_before(address, 2)) == "\x0F\x05";
}

}  // namespace pvanalyze::record

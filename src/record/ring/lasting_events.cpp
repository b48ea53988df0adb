#include "pvanalyze/record/ring/lasting_events.h"

#include <algorithm>
#include <array>

#include "pvanalyze/schema/clr/catalog.h"
#include "pvanalyze/schema/collector/code_events.h"
#include "pvanalyze/schema/collector/sampler_events.h"
#include "pvanalyze/schema/libraries/counter_events.h"
#include "restated_events.h"

namespace pvanalyze::record {
namespace {

// Past this many of a kind, as in a process that starts threads for weeks, the older half is forgotten.
constexpr size_t most_lasting_events = 100'000;

struct LastingKind {
  bool (*matches)(const EventType& type);
  size_t key_size;  // how much of the payload's start says what it is about
};

constexpr size_t only_the_latest = 0;
constexpr size_t by_thread = sizeof(uint32_t);
constexpr size_t by_place_in_code = sizeof(uint64_t) + sizeof(uint32_t);
constexpr size_t each_distinct = std::string::npos;

template <clr::EventKey Key>
bool is_event(const EventType& type) {
  return Key.matches(type);
}

// In the order in which they are written. The CPU times count from the process's start, so the last ones
// before the ring are the baseline of the first ones in it.
constexpr auto lasting_kinds = std::to_array<LastingKind>({
    {collector::ProviderEnabled::matches, each_distinct},
    {collector::ProcessCpu::matches, only_the_latest},
    {collector::ThreadCpu::matches, by_thread},
    {collector::ThreadName::matches, by_thread},
    {collector::SamplerChosen::matches, each_distinct},
    {collector::NativeModule::matches, each_distinct},
    {collector::NativeFunction::matches, each_distinct},
    {collector::InlinedMethod::matches, each_distinct},
    {collector::InlinedCode::matches, each_distinct},
    {collector::MachineCode::matches, by_place_in_code},
    {collector::CallTarget::matches, by_place_in_code},
    {is_event<clr::EventKey{clr::Provider::event_pipe, 1}>, only_the_latest},  // the command line
    {is_event<clr::runtime(187)>, only_the_latest},                            // the runtime's version
    {is_event<clr::runtime(15)>, each_distinct},                               // the names of types
    {libraries::ProcessorCount::matches, only_the_latest},
    {libraries::InstrumentAnnounced::matches, each_distinct},
});

}  // namespace

void LastingEvents::define(const TraceBlock& block) {
  for (const auto& [id, type] : block.definitions()) {
    for (size_t kind = 0; kind < lasting_kinds.size(); ++kind) {
      if (lasting_kinds.at(kind).matches(type)) kinds_[id] = kind;
    }
  }
}

void LastingEvents::take(const TraceBlock& block, Ticks before) {
  for (nettrace::RecordCursor cursor = block.records(); cursor.next();) {
    const nettrace::RecordHeader& record = cursor.header();
    const auto kind = kinds_.find(record.metadata_id);
    if (kind == kinds_.end() || record.ticks >= before) continue;
    const std::string payload(as_chars(cursor.payload()));
    std::map<std::string, Kept>& kept = kept_[kind->second];
    kept[payload.substr(0, lasting_kinds.at(kind->second).key_size)] = {++arrivals_, record.metadata_id,
                                                                        record.thread, payload};
    if (kept.size() <= most_lasting_events) continue;
    std::vector<uint64_t> arrivals;
    arrivals.reserve(kept.size());
    for (const auto& entry : kept) arrivals.push_back(entry.second.arrival);
    std::sort(arrivals.begin(), arrivals.end());
    std::erase_if(kept,
                  [&](const auto& entry) { return entry.second.arrival < arrivals[arrivals.size() / 2]; });
  }
}

void LastingEvents::write(TraceSink& sink, Ticks ticks) const {
  RestatedEvents out(sink, RestatedEvents::Place::start, ticks);
  for (const auto& [kind, kept] : kept_) {
    for (const auto& [key, event] : kept) out.add(event.metadata_id, event.thread, event.payload);
  }
  out.flush();
}

}  // namespace pvanalyze::record

#include "pvanalyze/record/ring/loaded_code.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/schema/clr/catalog.h"
#include "restated_events.h"

namespace pvanalyze::record {
namespace {

constexpr size_t most_remembered_addresses = 50'000;

constexpr uint32_t method_listed = 144;
constexpr uint32_t il_map_listed = 150;
constexpr uint32_t module_listed = 154;

// How the payloads of loading, unloading and listing a method begin.
struct MethodPlace {
  explicit MethodPlace(Bytes payload) {
    ByteReader reader(payload);
    reader.skip(2 * sizeof(uint64_t));  // the ids of the method and its module
    start = reader.u64();
    size = reader.u32();
  }

  uint64_t start;
  uint32_t size;
};

// Both payloads begin with the method's id.
bool is_of_method(std::string_view method, Bytes il_map) {
  return ByteReader(as_bytes(method)).u64() == ByteReader(il_map).u64();
}

bool is_of_rundown(const EventType& type) {
  return type.provider == clr::name_of(clr::Provider::rundown);
}

}  // namespace

LoadedCode::Listed LoadedCode::listed_as(uint32_t event_id, const Event& event) {
  return {event_id, event.type->version.value_or(0), std::string(as_chars(event.payload))};
}

// Each event that loads something has the payload of the one that lists it.
LoadedCode::LoadedCode() {
  const auto on = [this](clr::EventKey key, const Dispatcher::Handler& handler) {
    stream_.events().subscribe([key, handler](const EventType& type) {
      return key.matches(type) ? std::optional(Dispatcher::Subscription{handler}) : std::nullopt;
    });
  };
  on(clr::runtime(152), [this](const Event& event) {
    add_entry({listed_as(module_listed, event), event.ticks});
  });
  on(clr::runtime(143), [this](const Event& event) {
    add_entry({listed_as(method_listed, event), event.ticks});
  });
  on(clr::runtime(190), [this](const Event& event) {  // It follows its method.
    Entry* const latest = entries_.empty() ? nullptr : &entries_.rbegin()->second;
    if (latest != nullptr && is_of_method(latest->event.payload, event.payload))
      latest->il_map = listed_as(il_map_listed, event);
  });
  on(clr::runtime(144), [this](const Event& unload) {
    if (const auto method = methods_.extract(MethodPlace(unload.payload).start))
      entries_.erase(method.mapped().entry);
  });
  stream_.events().subscribe([this](const EventType& type) {
    has_seen_rundown_ = has_seen_rundown_ || is_of_rundown(type);
    return std::nullopt;
  });
}

void LoadedCode::begin(const TraceHeader& header) {
  pointer_size_ = header.pointer_size;
  stream_.begin(header);
}

void LoadedCode::add(const TraceBlock& block) {
  stream_.add(block);
  if (block.kind == BlockKind::stacks) note_addresses(block);
}

void LoadedCode::add_entry(Entry entry) {
  if (entry.event.event_id == method_listed) {
    const MethodPlace place(as_bytes(std::string_view(entry.event.payload)));
    if (const auto known = methods_.find(place.start); known != methods_.end())
      entries_.erase(known->second.entry);
    methods_[place.start] = {place.start + place.size, next_entry_};
  }
  entries_[next_entry_++] = std::move(entry);
}

void LoadedCode::note_addresses(const TraceBlock& stacks) {
  const auto block = nettrace::StackBlock::read(stacks.content).value_or(nettrace::StackBlock());
  for (const Bytes stack : block.stacks) {
    for (ByteReader reader(stack); reader.remaining() >= pointer_size_;) {
      const uint64_t address = reader.unsigned_of(pointer_size_);
      if (!names(address) && !nameless_addresses_.contains(address) &&
          new_addresses_.size() < most_remembered_addresses)
        new_addresses_.insert(address);
    }
  }
}

// A return address can lie just past its method.
bool LoadedCode::names(uint64_t address) const {
  const auto next = methods_.upper_bound(address);
  return next != methods_.begin() && address <= std::prev(next)->second.end;
}

// A stack can come before the event that loads its method.
bool LoadedCode::has_new_addresses() const {
  return !std::all_of(new_addresses_.begin(), new_addresses_.end(),
                      [this](uint64_t address) { return names(address); });
}

// Nothing of a trace that is not whole.
std::vector<LoadedCode::Entry> LoadedCode::read_rundown(Bytes trace) {
  std::vector<Entry> entries;
  std::optional<Listed> il_map;  // It comes before its method.
  const auto take = [&](const Event& event) {
    std::optional<Listed> earlier_map = std::exchange(il_map, std::nullopt);
    if (event.type->id == il_map_listed) {
      il_map = listed_as(il_map_listed, event);
    } else {
      entries.push_back({listed_as(event.type->id, event), event.ticks, std::move(earlier_map)});
    }
  };
  BlockEvents rundown;
  rundown.events().subscribe([&take](const EventType& type) {
    return is_of_rundown(type) ? std::optional(Dispatcher::Subscription{take}) : std::nullopt;
  });
  StreamSplitter splitter;
  splitter.take(trace, rundown);
  if (splitter.state() != StreamSplitter::State::complete) entries.clear();
  return entries;
}

bool LoadedCode::update(Bytes trace) {
  std::vector<Entry> listed = read_rundown(trace);
  if (listed.empty()) return false;
  std::erase_if(new_addresses_, [this](uint64_t address) { return names(address); });
  const Ticks listed_at = listed.front().ticks;
  for (auto& [number, entry] : std::exchange(entries_, {})) {
    if (entry.ticks >= listed_at) listed.push_back(std::move(entry));
  }
  methods_.clear();
  for (Entry& entry : listed) add_entry(std::move(entry));

  const bool has_helped =
      std::erase_if(new_addresses_, [this](uint64_t address) { return names(address); }) > 0;
  if (nameless_addresses_.size() > most_remembered_addresses) nameless_addresses_.clear();
  nameless_addresses_.merge(std::exchange(new_addresses_, {}));
  return has_helped;
}

void LoadedCode::write_as_rundown(TraceSink& sink, Ticks ticks) const {
  constexpr uint32_t first_metadata_id = 2'000'000;  // above the runtime's and the collector's
  constexpr uint32_t informational = 4;
  std::vector<const Listed*> events;
  for (const auto& [number, entry] : entries_) {
    if (entry.il_map) events.push_back(&*entry.il_map);
    events.push_back(&entry.event);
  }
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> metadata_ids;
  nettrace::RecordWriter definitions;
  for (const Listed* const event : events) {
    const auto id = static_cast<uint32_t>(first_metadata_id + metadata_ids.size());
    if (!metadata_ids.try_emplace({event->event_id, event->version}, id).second) continue;
    // As the runtime defines its own events: with no name, keywords or fields.
    ByteWriter definition;
    definition.u32(id).utf16z(clr::name_of(clr::Provider::rundown)).u32(event->event_id).utf16z("").u64(0);
    definitions.add_definition(definition.u32(event->version).u32(informational).u32(0).bytes());
  }
  if (definitions.size() > 0) sink.add({BlockKind::metadata, definitions.content().bytes()});

  RestatedEvents out(sink, RestatedEvents::Place::end, ticks);
  for (const Listed* const event : events)
    out.add(metadata_ids[{event->event_id, event->version}], static_cast<uint64_t>(no_thread),
            event->payload);
  out.flush();
}

}  // namespace pvanalyze::record

#include "pvanalyze/schema/clr/description.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pvanalyze/schema/clr/gc_events.h"
#include "pvanalyze/schema/kernel/catalog.h"

namespace pvanalyze::clr {
namespace {

constexpr std::string_view committed_usage = "CommittedUsage";

std::string opcode_word(uint8_t opcode) {
  constexpr auto words =
      std::to_array<std::string_view>({"Start", "Stop", "DataCollectionStart", "DataCollectionStop",
                                       "Extension", "Reply", "Resume", "Suspend", "Transfer"});
  constexpr uint8_t receive = 240;
  if (opcode == receive) return "Receive";
  return opcode <= words.size() ? std::string(words[opcode - 1U]) : std::to_string(opcode);
}

// "RequestStart" is shown as "Request/Start", but "Restart" and "Start" stay as they are. So does a name
// that has its slash already.
std::string name_from_metadata(const EventType& type) {
  if (type.name.find('/') != std::string::npos) return type.name;
  std::string name = type.name;
  if (name.empty()) name = type.id == 0 ? "EventWriteString" : fmt::format("EventID({})", type.id);
  uint8_t opcode = type.opcode.value_or(0);
  for (const uint8_t implied : {uint8_t{1}, uint8_t{2}}) {
    const std::string suffix = opcode_word(implied);
    if (!name.ends_with(suffix) || (type.opcode && opcode != implied)) continue;
    if (name == suffix) return name;
    name.resize(name.size() - suffix.size());
    opcode = implied;
    break;
  }
  return opcode == 0 ? name : name + "/" + opcode_word(opcode);
}

bool lacks_diagnostic_source_fields(const EventType& type) {
  constexpr auto names =
      std::to_array<std::string_view>({"Event", "Activity1Start", "Activity1Stop", "Activity2Start",
                                       "Activity2Stop", "RecursiveActivity1Start", "RecursiveActivity1Stop"});
  return type.fields.empty() && type.provider == name_of(Provider::diagnostic_source) &&
         std::find(names.begin(), names.end(), type.name) != names.end();
}

// The task library does describe its events, and their number of fields varies between runtimes. The catalog
// adds the names of enums.
void fit_to_metadata(Layout& layout, const Layout& declared) {
  const size_t shared = std::min(layout.size(), declared.size());
  layout.resize(shared);
  layout.insert(layout.end(), declared.begin() + static_cast<ptrdiff_t>(shared), declared.end());
}

bool is_one_of(const EventType& type, std::initializer_list<EventKey> keys) {
  return std::any_of(keys.begin(), keys.end(), [&type](const EventKey& key) { return key.matches(type); });
}

}  // namespace

Description describe(const EventType& type) {
  if (std::optional<CatalogEntry> entry = find_event(type)) {
    if (type.provider == name_of(Provider::tasks) && !type.fields.empty()) {
      fit_to_metadata(entry->layout, type.fields);
    }
    return {std::move(entry->name), std::move(entry->symbol), std::move(entry->layout), true};
  }
  return {name_from_metadata(type), type.name,
          lacks_diagnostic_source_fields(type) ? diagnostic_source_layout() : type.fields, false};
}

Describer::Describer(const EventType& type)
    : descriptions_{describe(type)},
      always_hidden_(kernel::is_bookkeeping(type) ||
                     is_one_of(type, {rundown(144), rundown(150), runtime(82), runtime(139), runtime(140),
                                      runtime(190), EventKey{Provider::runtime_private, 151}})) {
  constexpr uint32_t dynamic = 0x1;
  constexpr uint32_t jitted = 0x8;
  if (is_one_of(type, {runtime(143), rundown(143)})) shown_flags_ = jitted | dynamic;
  if (runtime(144).matches(type)) shown_flags_ = jitted;
  if (shown_flags_ != 0) flags_.emplace(descriptions_.front().layout);

  if (GcDynamicEvent::matches(type)) {
    dynamic_.emplace(descriptions_.front().layout);
    CatalogEntry usage = find_dynamic_event(committed_usage).value();
    // If it is shown like the others, its symbol still tells that it is no event of DATAS.
    unwraps_ = !type.has_one_name;
    descriptions_.push_back({unwraps_ ? usage.name : descriptions_.front().name, std::move(usage.symbol),
                             unwraps_ ? usage.layout : descriptions_.front().layout, true});
  }
}

std::optional<Describer::Look> Describer::look(Bytes payload) {
  if (always_hidden_) return std::nullopt;
  if (Flags flags{}; flags_ && (*flags_)(payload, flags) && (flags.bits & shown_flags_) == 0)
    return std::nullopt;
  if (Wrapper wrapper; dynamic_ && (*dynamic_)(payload, wrapper) && wrapper.name.equals(committed_usage)) {
    return Look{1, unwraps_ ? wrapper.data : payload};
  }
  return Look{0, payload};
}

}  // namespace pvanalyze::clr

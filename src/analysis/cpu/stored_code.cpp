#include "pvanalyze/analysis/cpu/stored_code.h"

#include <charconv>

#include "pvanalyze/schema/collector/code_events.h"

namespace pvanalyze {
namespace {

// It stops at what is no byte, which leaves the code shorter than its method.
void append_hex_bytes(std::vector<uint8_t>& code, std::string_view digits) {
  for (uint8_t byte = 0; digits.size() >= 2; digits.remove_prefix(2)) {
    if (std::from_chars(digits.data(), digits.data() + 2, byte, 16).ptr != digits.data() + 2) return;
    code.push_back(byte);
  }
}

}  // namespace

Location locate_instruction(CodeMap& map, ProcessId process, uint64_t address, double time_ms) {
  std::vector<Location> locations;
  map.resolve(process, std::span(&address, 1), time_ms, locations);
  locations.front().kind = AddressKind::exact;
  return locations.front();
}

Location StoredBody::location_in(CodeMap& map) const {
  const Location location = locate_instruction(map, process, start, time_ms);
  const MethodBody* const body = map.body(location);
  return body != nullptr && body->start == start && body->size == code.size() ? location : Location();
}

StoredCode::StoredCode(Dispatcher& events) {
  events.on<collector::MachineCode>(
      [this](const Event& event, const collector::MachineCode& part) {
        if (part.offset == 0) {
          latest_[{event.process, part.start}] = bodies_.size();
          bodies_.push_back({event.process, event.time_ms, part.start});
        }
        StoredBody* const body = latest_at(event.process, part.start);
        if (body != nullptr && body->code.size() == part.offset) append_hex_bytes(body->code, part.bytes);
      },
      whole_trace);
  events.on<collector::CallTarget>(
      [this](const Event& event, const collector::CallTarget& call) {
        if (StoredBody* const body = latest_at(event.process, call.start))
          body->call_targets[call.offset] = call.target;
      },
      whole_trace);
}

StoredBody* StoredCode::latest_at(ProcessId process, uint64_t start) {
  const auto found = latest_.find({process, start});
  return found == latest_.end() ? nullptr : &bodies_[found->second];
}

}  // namespace pvanalyze

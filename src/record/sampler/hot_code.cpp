#include "pvanalyze/record/sampler/hot_code.h"

#include "pvanalyze/schema/collector/code_events.h"
#include "pvanalyze/trace/value_text.h"

namespace pvanalyze::record {
namespace {

// A method is hot once it has this many samples, and this share of those in a round. Counting in rounds finds
// one that becomes hot late in a long recording.
constexpr uint64_t fewest_hot_samples = 10;
constexpr uint64_t least_hot_percent = 1;
constexpr uint64_t samples_per_round = 5000;

constexpr uint64_t most_stored_code_bytes = 1'000'000;
constexpr size_t code_bytes_per_event = 8192;  // Other readers take no payload of over 64 KB.

// A stub that only passes a call on is one jump, which may follow the loading of its target. Any other stub
// chooses the target anew for each call, or has the runtime compile it.
std::optional<BranchTarget> destination_of_stub(Bytes code, uint64_t address) {
  const std::vector<MachineInstruction> stub = disassemble(code, address);
  const size_t jump = !stub.empty() && stub.front().text.starts_with("mov rax, 0x") ? 1 : 0;
  return jump < stub.size() && stub[jump].text.starts_with("jmp ") ? stub[jump].destination : std::nullopt;
}

}  // namespace

void HotCode::count(uint64_t address, Instant time, AddedEvents& events) {
  if (++round_samples_ > samples_per_round) {
    samples_.clear();
    round_samples_ = 1;
  }
  const std::optional<ManagedBody> body = code_.body_at(address);
  if (!body) return;
  const BodyKey key{body->start, body->end, body->method_id};
  const uint64_t samples = ++samples_[key];
  const bool is_hot = samples >= fewest_hot_samples && 100 * samples >= least_hot_percent * round_samples_;
  const bool has_room = stored_bytes_ + (body->end - body->start) <= most_stored_code_bytes;
  if (is_hot && has_room && stored_.insert(key).second) store(*body, time, events);
}

void HotCode::store(const ManagedBody& body, Instant time, AddedEvents& events) {
  const size_t size = body.end - body.start;
  stored_bytes_ += size;
  const std::vector<uint8_t> code = code_.code_from(body.start, size);
  if (code.size() < size) return;
  for (uint32_t offset = 0; offset < size; offset += code_bytes_per_event) {
    const Bytes part = Bytes(code).subspan(offset, std::min(code_bytes_per_event, size - offset));
    events.add(time, collector::MachineCode{{}, body.start, offset, hex_of(part)});
  }
  for (const MachineInstruction& instruction : disassemble(code, body.start)) {
    const std::optional<uint64_t> target =
        instruction.destination ? end_of_call(*instruction.destination) : std::nullopt;
    if (!target) continue;
    native_names_.describe(*target, time, events);
    events.add(time, collector::CallTarget{{}, body.start, instruction.offset, *target});
  }
}

std::optional<uint64_t> HotCode::end_of_call(BranchTarget destination) {
  constexpr int most_stubs = 4;
  constexpr size_t longest_stub = 13;
  for (int stubs = 0; stubs <= most_stubs; ++stubs) {
    const std::optional<uint64_t> address =
        destination.is_indirect ? code_.process().pointer_at(destination.address) : destination.address;
    const MappedCode* const mapped = address ? code_.mapped_at(*address) : nullptr;
    if (mapped == nullptr) break;
    if (mapped->elf_address_of(*address) || code_.body_at(*address)) return address;
    const std::optional<BranchTarget> next =
        destination_of_stub(code_.code_from(*address, longest_stub), *address);
    if (!next) break;
    destination = *next;
  }
  return std::nullopt;
}

}  // namespace pvanalyze::record

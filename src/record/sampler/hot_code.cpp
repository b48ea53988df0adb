#include "pvanalyze/record/sampler/hot_code.h"

#include <bit>
#include <utility>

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

// The stubs that only pass a call on end in a jump, which may follow the loading of its target or the
// counting of the call. Any other chooses the target anew for each call, or has the runtime compile it.
std::optional<BranchTarget> destination_of_stub(Bytes code, uint64_t address) {
  const std::vector<MachineInstruction> stub = disassemble(code, address);
  const auto has = [&stub](size_t index, std::string_view text) {
    return index < stub.size() && stub[index].text.starts_with(text);
  };
  if (has(0, "jmp ")) return stub[0].destination;
  if (has(0, "mov rax, 0x") && has(1, "jmp ")) return stub[1].destination;
  if (has(1, "dec word ptr [rax]") && has(3, "jmp ")) return stub[3].destination;
  return std::nullopt;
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
  const bool is_new = is_hot && has_room && !stored_.contains(key);
  if (is_new) stored_[key] = store_code(*body, time, events);
  // A method that has not been called yet has no code to lead to, so it is looked for again, ever more
  // seldom.
  if (!is_new && !std::has_single_bit(samples)) return;
  if (const auto stored = stored_.find(key); stored != stored_.end())
    store_targets(body->start, stored->second, time, events);
}

HotCode::Calls HotCode::store_code(const ManagedBody& body, Instant time, AddedEvents& events) {
  const size_t size = body.end - body.start;
  stored_bytes_ += size;
  const std::vector<uint8_t> code = code_.code_from(body.start, size);
  if (code.size() < size) return {};
  for (uint32_t offset = 0; offset < size; offset += code_bytes_per_event) {
    const Bytes part = Bytes(code).subspan(offset, std::min(code_bytes_per_event, size - offset));
    events.add(time, collector::MachineCode{{}, body.start, offset, hex_of(part)});
  }
  Calls calls;
  for (const MachineInstruction& instruction : disassemble(code, body.start)) {
    if (instruction.destination) calls[instruction.offset] = *instruction.destination;
  }
  return calls;
}

void HotCode::store_targets(uint64_t start, Calls& calls, Instant time, AddedEvents& events) {
  for (const auto& [offset, destination] : std::exchange(calls, {})) {
    if (const std::optional<uint64_t> target = end_of_call(destination)) {
      native_names_.describe(*target, time, events);
      events.add(time, collector::CallTarget{{}, start, offset, *target});
    } else {
      calls[offset] = destination;
    }
  }
}

std::optional<uint64_t> HotCode::end_of_call(BranchTarget destination) {
  constexpr int most_stubs = 4;
  constexpr size_t longest_stub = 18;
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

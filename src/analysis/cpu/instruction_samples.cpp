#include "pvanalyze/analysis/cpu/instruction_samples.h"

#include <algorithm>
#include <array>

#include "pvanalyze/listings/disassembler.h"
#include "pvanalyze/schema/collector/sampler_events.h"
#include "pvanalyze/symbols/source_lines.h"

namespace pvanalyze {
namespace {

// As the JIT's listings call it, by the number in a method's event.
std::optional<std::string> tier_of(const MethodBody& body) {
  constexpr auto names = std::to_array<std::string_view>(
      {"", "MinOpts", "FullOpts", "Tier0", "Tier1", "Tier1-OSR", "Instrumented Tier0", "Instrumented Tier1"});
  if (!body.is_jitted) return "ReadyToRun";
  return body.tier == 0 ? std::nullopt : std::optional<std::string>(names.at(body.tier));
}

}  // namespace

InstructionSamples::InstructionSamples(Dispatcher& events) : code_(events), stored_(events) {
  events.on<collector::KernelSample>(
      [this, &stacks = events.stacks()](const Event& event, const collector::KernelSample& /*sample*/) {
        ++total_samples_;
        const std::span<const uint64_t> addresses = stacks.addresses(event.stack);
        if (addresses.empty()) return;
        const Place place{event.process, code_.epoch(), addresses.front()};
        ++hits_.try_emplace(place, Hits{0, event.time_ms}).first.value().samples;
      },
      {Delivery::with_stack});
}

std::vector<SampledBody> InstructionSamples::bodies() {
  std::map<BodyId, SampledBody> by_id;
  for (const auto& [place, hits] : hits_) {
    const Location location = locate_instruction(code_, place.process, place.address, hits.first_time_ms);
    const MethodBody* const body = code_.body(location);
    if (body == nullptr) continue;
    const auto [entry, is_new] = by_id.try_emplace(location.body);
    if (is_new) entry->second = {code_.function(location.function), tier_of(*body), body->size};
    entry->second.samples += hits.samples;
    entry->second.samples_by_offset[static_cast<uint32_t>(place.address - body->start)] += hits.samples;
  }
  for (const StoredBody& stored : stored_.bodies()) {
    const auto found = by_id.find(stored.location_in(code_).body);
    if (found != by_id.end()) found->second.stored = &stored;
  }
  std::vector<SampledBody> bodies;
  bodies.reserve(by_id.size());
  for (auto& [id, body] : by_id) bodies.push_back(std::move(body));
  std::stable_sort(bodies.begin(), bodies.end(),
                   [](const auto& a, const auto& b) { return a.samples > b.samples; });
  return bodies;
}

std::vector<SampledInstruction> InstructionSamples::instructions_of(const SampledBody& body,
                                                                    SourceFiles& sources) {
  const StoredBody& stored = *body.stored;
  Location location = stored.location_in(code_);
  SourceLines* const lines = code_.lines();
  std::vector<SampledInstruction> instructions;
  auto hit = body.samples_by_offset.begin();
  for (MachineInstruction& decoded : disassemble(stored.code, stored.start)) {
    SampledInstruction instruction{decoded.offset, std::move(decoded.text)};
    for (; hit != body.samples_by_offset.end() && hit->first < decoded.offset + decoded.size; ++hit)
      instruction.samples += hit->second;
    if (const auto call = stored.call_targets.find(decoded.offset);
        decoded.destination && call != stored.call_targets.end()) {
      const FunctionId target =
          locate_instruction(code_, stored.process, call->second, stored.time_ms).function;
      if (target != FunctionId::unnamed) instruction.target = code_.function(target).name;
    }
    location.address = stored.start + decoded.offset;
    if (const std::optional<SourceLine> line = lines != nullptr ? lines->find(location) : std::nullopt)
      instruction.statement = sources.statement(*line, lines->checksum_of(location.function, line->file));
    instructions.push_back(std::move(instruction));
  }
  return instructions;
}

}  // namespace pvanalyze

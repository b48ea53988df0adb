#include "pvanalyze/record/needed_methods.h"

#include "pvanalyze/schema/collector/code_events.h"
#include "pvanalyze/schema/collector/sampler_events.h"
#include "pvanalyze/sources/nettrace/block_content.h"

namespace pvanalyze::record {
namespace {

// Methods seldom share so few bytes, and it saves remembering each instruction.
constexpr uint64_t address_step = 16;

}  // namespace

NeededMethods::NeededMethods(Dispatcher& events) : modules_(events) {
  events.on<collector::CallTarget>([this](const Event& /*event*/, const collector::CallTarget& call) {
    address_steps_.insert(call.target / address_step);
  });
  events.on<clr::MethodLoaded>(
      [this](const Event& event, const clr::MethodLoaded& method) { add_body(event, method.code); });
  events.on<clr::MethodListed>([this](const Event& event, const clr::MethodListed& method) {
    if (needs(method.code)) add_body(event, method.code);
  });
  events.on<collector::InlinedMethod>([this](const Event& event, const collector::InlinedMethod& method) {
    needed_[{method.module_id, method.token}] = {0, method.token, method.module_id, event.time_ms};
  });
}

void NeededMethods::add_stacks(const TraceBlock& block, size_t pointer_size) {
  const nettrace::StackBlock stacks =
      nettrace::StackBlock::read(block.content).value_or(nettrace::StackBlock());
  for (const Bytes stack : stacks.stacks) {
    for (ByteReader addresses(stack); addresses.remaining() >= pointer_size;)
      address_steps_.insert(addresses.unsigned_of(pointer_size) / address_step);
  }
}

bool NeededMethods::has_address_in(uint64_t start, uint32_t size) const {
  const auto next = address_steps_.lower_bound(start / address_step);
  return next != address_steps_.end() && *next * address_step < start + size;
}

void NeededMethods::add_body(const Event& event, const clr::MethodCode& code) {
  const bool has_source = (code.token & 0xFFFFFF) != 0;  // A stub or a dynamic method has none.
  if (!has_source) return;
  process_ = event.process;
  Body& body = loaded_[code.start];
  keep_if_needed(code.start, body);  // It was unloaded, and its memory is used again.
  body = {code.size, code.token, code.module_id, event.time_ms};
}

void NeededMethods::keep_if_needed(uint64_t start, const Body& body) {
  if (body.size > 0 && has_address_in(start, body.size)) needed_[{body.module_id, body.token}] = body;
}

std::map<ModuleId, std::set<uint32_t>> NeededMethods::tokens() {
  for (const auto& [start, body] : loaded_) keep_if_needed(start, body);
  std::map<ModuleId, std::set<uint32_t>> tokens;
  for (const auto& [key, body] : needed_)
    tokens[modules_.find(process_, body.module_id, body.time_ms)].insert(body.token);
  return tokens;
}

}  // namespace pvanalyze::record

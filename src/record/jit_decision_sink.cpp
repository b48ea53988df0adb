#include "pvanalyze/record/jit_decision_sink.h"

#include <algorithm>
#include <array>
#include <utility>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/catalog.h"
#include "pvanalyze/schema/collector/jit_events.h"
#include "pvanalyze/sources/nettrace/block_content.h"

namespace pvanalyze::record {
namespace {

using collector::JitDecision;

constexpr uint64_t jit_tracing_keyword = 0x1000;

constexpr auto outcomes_of_events = std::to_array<std::pair<clr::EventKey, JitDecision::Outcome>>({
    {clr::runtime(185), JitDecision::Outcome::inlined},
    {clr::runtime(186), JitDecision::Outcome::not_inlined},
    {clr::runtime(192), JitDecision::Outcome::not_inlined},
    {clr::runtime(188), JitDecision::Outcome::tail_call},
    {clr::runtime(189), JitDecision::Outcome::no_tail_call},
    {clr::runtime(191), JitDecision::Outcome::no_tail_call},
});

}  // namespace

bool asks_for_jit_decisions(const std::vector<Provider>& providers) {
  return std::any_of(providers.begin(), providers.end(), [](const Provider& provider) {
    return equals_ignoring_case(provider.name, clr::name_of(clr::Provider::runtime)) &&
           (provider.keywords & jit_tracing_keyword) != 0;
  });
}

void JitDecisionSink::add(const TraceBlock& block) {
  if (has_decision(block)) return add_shortened(block);
  next_.add(block);
  if (block.kind == BlockKind::metadata) define(block);
}

void JitDecisionSink::define(const TraceBlock& block) {
  const bool was_defined = !short_payloads_.empty();
  for (const auto& [id, type] : block.definitions()) {
    for (const auto& [key, outcome] : outcomes_of_events) {
      if (key.matches(type)) short_payloads_[id] = collector::payload_of(JitDecision{{}, outcome});
    }
  }
  if (was_defined || short_payloads_.empty()) return;
  nettrace::RecordWriter definition;
  definition.add_definition(collector::definition_of<JitDecision>());
  next_.add({BlockKind::metadata, definition.content().bytes()});
}

bool JitDecisionSink::has_decision(const TraceBlock& block) const {
  if (block.kind != BlockKind::events) return false;
  for (nettrace::RecordCursor cursor = block.records(); cursor.next();) {
    if (short_payloads_.contains(cursor.header().metadata_id)) return true;
  }
  return false;
}

// A record keeps its number, so that nothing seems lost. With a thread, other readers would count it as a
// sample.
void JitDecisionSink::add_shortened(const TraceBlock& block) {
  nettrace::RecordWriter records;
  for (nettrace::RecordCursor cursor = block.records(); cursor.next();) {
    nettrace::RecordHeader header = cursor.header();
    const auto short_payload = short_payloads_.find(header.metadata_id);
    if (short_payload == short_payloads_.end()) {
      records.add(header, cursor.payload());
      continue;
    }
    header.metadata_id = JitDecision::metadata_id;
    header.thread = static_cast<uint64_t>(no_thread);
    header.stack = 0;
    records.add(header, short_payload->second);
  }
  next_.add({BlockKind::events, records.content().bytes()});
}

}  // namespace pvanalyze::record

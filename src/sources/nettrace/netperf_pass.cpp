// netperf, which .NET Core 2.1 wrote, has only event blocks. Their records are in time order, carry their own
// stacks, and have the definitions among them. So one plain loop reads it.
#include <algorithm>

#include "block_scanner.h"
#include "passes.h"
#include "type_table.h"

namespace pvanalyze::nettrace {
namespace {

struct NetperfRecord {
  uint32_t metadata_id = 0;
  uint32_t thread = 0;
  Ticks ticks = 0;
  EventContext context;
  Bytes payload;
  Bytes stack;
};

// Nothing for a damaged block.
std::optional<std::vector<NetperfRecord>> read_netperf_block(const Block& block) {
  if (block.kind != BlockKind::events) return std::nullopt;
  std::vector<NetperfRecord> records;
  for (ByteReader reader(block.content); !reader.empty();) {
    ByteReader fields(reader.bytes(reader.u32()));
    NetperfRecord& record = records.emplace_back();
    record.metadata_id = fields.u32();
    record.thread = fields.u32();
    record.ticks = fields.i64();
    record.context.activity = Guid::from(fields.bytes(sizeof(Guid)));
    record.context.related_activity = Guid::from(fields.bytes(sizeof(Guid)));
    record.payload = fields.bytes(fields.u32());
    record.stack = fields.bytes(fields.u32());
    if (!fields.ok()) return std::nullopt;
  }
  return records;
}

void dispatch_record(const NetperfRecord& record, const Route& route, const TraceHeader& trace,
                     EventFeed feed) {
  Event event;
  event.type = route.type;
  event.ticks = record.ticks;
  event.time_ms = trace.clock.to_ms(record.ticks);
  event.process = trace.process.value_or(ProcessId{0});
  event.thread = static_cast<ThreadId>(record.thread);
  event.payload = record.payload;
  event.context = &record.context;
  if (route.delivery == Delivery::with_stack) {
    event.stack = feed.stacks().intern(record.stack, trace.pointer_size);
  }
  feed.dispatch(event);
}

}  // namespace

PassReport read_netperf(input::ByteWindow& window, const FileHeader& header, EventFeed feed,
                        const ReadOptions& options) {
  TypeTable types(header, feed);
  BlockScanner scanner(window, header);
  PassReport report;
  while (!feed.stopped()) {
    if (options.before_waiting && !scanner.next_arrives(input::deadline_in({}))) options.before_waiting();
    const std::optional<Block> block = scanner.next();
    if (!block) break;
    const std::optional<std::vector<NetperfRecord>> records = read_netperf_block(*block);
    if (!records) {
      ++report.damage.damaged_blocks;
      continue;
    }
    for (const NetperfRecord& record : *records) {
      if (record.metadata_id == 0) {
        types.add_definition(record.payload);  // A bad one shows as undefined events.
        continue;
      }
      report.last_ticks = std::max(report.last_ticks, record.ticks);
      const Route& route = types.routes().find(record.metadata_id);
      if (route.type == nullptr) ++report.damage.undefined_events;
      if (route.delivery != Delivery::none) dispatch_record(record, route, header.trace, feed);
    }
    mark_progress(window, block->end, options);
  }
  report.damage.truncated = feed.stopped() ? scanner.seems_truncated() : scanner.truncated();
  report.damage.second_trace = scanner.found_second_trace();
  return report;
}

}  // namespace pvanalyze::nettrace

#include "owners.h"

namespace pvanalyze::etl {
namespace {

uint32_t id_at(Bytes payload, std::optional<uint32_t> offset) {
  ByteReader reader(payload);
  reader.skip(offset.value_or(0));
  const uint32_t id = reader.u32();
  return offset && reader.ok() ? id : unknown_id;
}

}  // namespace

void Owners::follow(const MergedRecord& merged) {
  const Route& route = *merged.route;
  if (route.role == Role::context_switch) {
    if (merged.processor >= running_.size()) running_.resize(merged.processor + size_t{1}, unknown_id);
    running_[merged.processor] = id_at(merged.record.payload, route.thread_offset);
    return;
  }
  const uint32_t process = id_at(merged.record.payload, route.process_offset);
  if (route.role == Role::process_stop) {
    lives_[process].has_ended = true;
  } else if (const auto found = lives_.find(process); found != lives_.end() && found->second.has_ended) {
    found.value() = {found->second.predecessors + 1, false};
    has_reuse_ = true;
  }
}

ThreadKey Owners::of(const MergedRecord& merged) const {
  const Route& route = *merged.route;
  const Record& record = merged.record;
  uint32_t thread = route.has_no_thread ? unknown_id : record.thread;
  if (route.thread_offset) thread = id_at(record.payload, route.thread_offset);
  if (route.is_of_running_thread && thread == unknown_id && merged.processor < running_.size()) {
    thread = running_[merged.processor];
  }
  if (route.process_offset) return of(id_at(record.payload, route.process_offset), thread);
  const bool header_holds =
      thread == record.thread && (record.process != unknown_id || record.family != Family::kernel);
  if (header_holds || thread == unknown_id) return of(record.process, thread);
  return of(thread == 0 ? 0 : first_pass_().process_of(thread, merged.record.ticks), thread);
}

ThreadKey Owners::of(uint32_t process, uint32_t thread) const {
  ThreadKey key{process == unknown_id ? no_process : ProcessId{process},
                thread == unknown_id ? no_thread : ThreadId{thread}};
  if (!has_reuse_ || process == unknown_id) return key;
  if (const auto found = lives_.find(process); found != lives_.end()) {
    key.process = reused_process_id(process, found->second.predecessors);
  }
  return key;
}

}  // namespace pvanalyze::etl

#include "pvanalyze/report/rows.h"

#include "pvanalyze/base/units.h"

namespace pvanalyze {

std::string title_for(std::string_view subject, const Process& process) {
  if (process.id == no_process) return fmt::format("{} for {}", subject, process.name);
  return fmt::format("{} for {} (PID {})", subject, process.name, id_text(process.id));
}

Json process_id_json(ProcessId id) {
  return id == no_process ? Json() : Json(number_of(id));
}

Json process_keys(const Process& process) {
  return {{"processId", process_id_json(process.id)}, {"processName", process.name}};
}

Json process_json(const Process& process) {
  return {{"processId", number_of(process.id)},
          {"name", process.name},
          {"commandLine", or_null(process.command_line)}};
}

Json local_time_json(const std::optional<WallTime>& time) {
  return time ? Json(time->iso_local()) : Json();
}

std::string kind_name(const Gc& gc) {
  if (gc.type == clr::GcType::unknown) return "unknown";
  return gc.type == clr::GcType::background ? "background" : "blocking";
}

// The getters round too, because the original's text shows the values of its JSON, rounded once more.
const Columns<const Gc*>& gc_columns() {
  constexpr CellUnit mb = cell::decimal(2, 1);
  static const Columns<const Gc*> columns{
      {"gcNumber", "#", cell::plain, &Gc::number, 5},
      {"generation", "Gen", cell::plain, &Gc::generation, 4},
      {"type", "Type", cell::text, [](const Gc* gc) { return type_name(*gc); }, 12},
      {"reason", "Reason", cell::text, [](const Gc* gc) { return reason_name(*gc); }, 20},
      {"startTimeMs", "Start (ms)", cell::ms, [](const Gc* gc) { return rounded(gc->start_ms, 3); }, 12},
      {"pauseDurationMs", "Pause (ms)", cell::short_ms,
       [](const Gc* gc) { return rounded(gc->known_pause_ms(), 3); }, 12},
      {"heapSizeBeforeMB", "Before MB", mb, [](const Gc* gc) { return rounded(to_mb(gc->size_before), 2); },
       10},
      {"heapSizeAfterMB", "After MB", mb, [](const Gc* gc) { return rounded(to_mb(gc->size_after()), 2); },
       10},
      {"promotedMB", "", mb, [](const Gc* gc) { return to_mb(gc->promoted); }}};
  return columns;
}

Json gc_json(const Gc& gc, const Process& process) {
  Json json = process_keys(process);
  gc_columns().add_to(json, &gc);
  return json;
}

Columns<Throw> throw_columns(const Exceptions& exceptions) {
  return {
      {"timestampMs", "", cell::ms, &Throw::time_ms},
      {"type", "", cell::text, [&exceptions](const Throw& thrown) { return exceptions.name(thrown.type); }},
      {"message", "", cell::text, &Throw::message},
      {"processId", "", cell::plain,
       [](const Throw& thrown) { return number_of(thrown.origin.thread.process); }},
      {"threadId", "", cell::plain, [](const Throw& thrown) { return thrown.origin.thread.thread; }},
      {"rethrow", "", cell::plain,
       [&exceptions](const Throw& thrown) { return exceptions.is_rethrow(thrown); }}};
}

const Columns<EventCount>& event_count_columns() {
  static const Columns<EventCount> columns{{"", "Count", cell::plain, &EventCount::count, 10},
                                           {"provider", "Provider", cell::text, &EventCount::provider, 40},
                                           {"eventName", "Event", cell::text, &EventCount::name},
                                           {"count", "", cell::count, &EventCount::count}};
  return columns;
}

Json member_json(const Member& member) {
  if (const auto* const count = std::get_if<uint64_t>(&member.value)) return *count;
  if (const auto* const number = std::get_if<double>(&member.value))
    return member.decimals ? rounded(*number, *member.decimals) : Json(*number);
  if (const auto* const flag = std::get_if<bool>(&member.value)) return *flag;
  if (const auto* const known = std::get_if<std::optional<uint64_t>>(&member.value)) return or_null(*known);
  return or_null(std::get<std::optional<std::string>>(member.value));
}

Json warning_json(const Warning& warning) {
  return {{"code", warning.code}, {"message", warning.message}};
}

}  // namespace pvanalyze

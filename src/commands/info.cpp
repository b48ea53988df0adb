#include <fmt/ranges.h>

#include "pvanalyze/analysis/cpu/cpu_samples.h"
#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/analysis/processes/runtime_analyzer.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/cpu_basis.h"
#include "pvanalyze/report/firing.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/report/table.h"

namespace pvanalyze {
namespace {

struct ProcessRow {
  Process process;
  std::optional<double> cpu_ms;
};

struct Availability {
  std::string_view command;
  const Topic* topic;
  bool is_available = false;
  std::optional<std::string> own_hint;  // where `collect` cannot help, or the trace has a recorder of its own
};

struct TraceInfo {
  PassReport pass;
  std::optional<WallTime> start;
  std::optional<WallTime> end;
  uint64_t event_count = 0;
  std::optional<std::string> runtime_version;
  std::optional<std::string> runtime_kind;
  std::optional<std::string> os;
  std::optional<std::string> architecture;
  std::vector<ProcessRow> processes;
  std::optional<CpuBasis> cpu_basis;
  std::vector<EventCount> providers;
  std::vector<Availability> analyses;
  std::optional<Firing> firing;
};

TraceInfo gather_info(Trace& trace) {
  Dispatcher events;
  const EventCensus census(events);
  const ProcessTable processes(events);
  const RuntimeAnalyzer runtimes(events);
  const FiringReader trigger(events, trace.header().clock);
  CallSites sites(events);
  CpuSamples samples(events, sites, trace.header(), {}, SampleDetail::totals);

  TraceInfo info{trace.read(events)};
  info.start = trace.header().clock.start_time;
  info.end = trace.header().clock.to_wall_time(info.pass.last_ticks);
  info.firing = trigger.firing();
  info.event_count = census.total();
  info.providers = census.names().by_provider();
  for (const Subject* const subject : all_subjects()) {
    const Topic& topic = *subject->topic;
    std::optional<std::string> hint = topic.obstacle(runtimes.common_traits(), trace.header().traits);
    if (const auto command = topic.command_for(trace.header().traits); command && !hint)
      hint = with_unused_outputs(*command);
    for (const std::string_view command : subject->commands)
      info.analyses.push_back({command, &topic, census.has_seen(topic.is_about), hint});
  }
  for (const ProcessId id : census.processes())
    info.processes.push_back({processes[id], samples.running_ms(id)});
  info.cpu_basis = samples.basis();
  rank_by(info.processes, [](const ProcessRow& row) { return row.cpu_ms.value_or(0); });
  for (const ProcessRow& row : info.processes) {
    if (!info.runtime_version) info.runtime_version = runtimes[row.process.id].version;
    if (!info.runtime_kind) info.runtime_kind = runtimes[row.process.id].kind;
    if (!info.os) info.os = row.process.os;
    if (!info.architecture) info.architecture = row.process.architecture;
  }
  return info;
}

// Only a process whose assemblies are known has that key.
Json process_row_json(const ProcessRow& row) {
  Json json = process_json(row.process);
  json["cpuMs"] = rounded(row.cpu_ms, 2);
  if (!row.process.assemblies.empty()) json["assemblies"] = row.process.assemblies;
  return json;
}

Columns<EventCount> provider_columns() {
  return {{"name", "", cell::text, &EventCount::provider},
          {"eventCount", "", cell::count, &EventCount::count}};
}

Columns<Availability> availability_columns() {
  const auto hint = [](const Availability& row) {
    return row.is_available ? Json() : Json(row.own_hint.value_or(recording_command(*row.topic)));
  };
  return {{"command", "", cell::text, &Availability::command},
          {"available", "", cell::plain, &Availability::is_available},
          {"hint", "", cell::text, hint}};
}

ResultDocument info_document(const Trace& trace, const TraceInfo& info) {
  const uint8_t pointer_size = trace.header().pointer_size;
  ResultDocument result({{"file", trace.path()},
                         {"formatVersion", trace.header().format_version},
                         {"durationMs", rounded(info.pass.duration_ms, 3)},
                         {"startTime", local_time_json(info.start)},
                         {"endTime", local_time_json(info.end)},
                         {"eventCount", info.event_count},
                         {"lostEvents", info.pass.damage.lost_events},
                         {"pointerSize", pointer_size > 0 ? Json(pointer_size) : Json()},
                         {"cpuCount", trace.header().cpu_count > 0 ? Json(trace.header().cpu_count) : Json()},
                         {"truncated", info.pass.damage.truncated},
                         {"runtimeVersion", or_null(info.runtime_version)},
                         {"os", or_null(info.os)},
                         {"architecture", or_null(info.architecture)},
                         {"processes", array_of(info.processes, process_row_json)},
                         {"cpuBasis", basis_json(info.cpu_basis)},
                         {"sampler", sampler_json(info.cpu_basis)}});
  result.describe_table("processes", keys_of(process_row_json({})));
  result.add_table("providers", provider_columns(), info.providers);
  result.add_table("analyses", availability_columns(), info.analyses);
  result.add("warnings", array_of(trace.warnings(), warning_json));
  result.add("runtimeKind", or_null(info.runtime_kind));
  result.add("trigger", firing_json(info.firing));
  return result;
}

std::string local_time_text(const std::optional<WallTime>& time) {
  if (!time) return std::string(not_available);
  const CivilTime t = time->local();
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:03}", t.year, t.month, t.day, t.hour, t.minute,
                     t.second, t.fraction / 10'000);
}

// These lines are the original's.
void print_info_basics(TextWriter& text, const Trace& trace, const TraceInfo& info) {
  text.line("Analyzing: {}", trace.name());
  text.blank();
  text.strong("=== Trace Information ===");
  text.line("Duration:        {:.2f} seconds", info.pass.duration_ms / 1000);
  text.line("Start Time:      {}", local_time_text(info.start));
  text.line("End Time:        {}", local_time_text(info.end));
  text.line("Event Count:     {}", grouped(info.event_count));
  text.line("Lost Events:     {}", grouped(info.pass.damage.lost_events));
  const int pointer_bits = 8 * trace.header().pointer_size;
  text.line("Pointer Size:    {}",
            pointer_bits > 0 ? fmt::format("{}-bit", pointer_bits) : std::string(not_available));
  text.line("CPU Count:       {}", trace.header().cpu_count > 0 ? std::to_string(trace.header().cpu_count)
                                                                : std::string(not_available));
  text.blank();
  text.strong("=== Processes ===");
  for (const auto& [process, cpu_ms] : info.processes) {
    text.line("  PID {:>6}: {:<30} CPU: {}", id_text(process.id), process.name, fixed(cpu_ms, 1, " ms"));
  }
}

void print_info_additions(TextWriter& text, const Trace& trace, const TraceInfo& info) {
  const std::string unknown(not_available);
  text.blank();
  text.strong("=== Recording ===");
  text.line("Format Version:  {}", trace.header().format_version);
  text.line("Truncated:       {}", info.pass.damage.truncated ? "yes" : "no");
  if (info.firing) text.line("Trigger:         {}", text.cut(firing_text(*info.firing), text.room_after(17)));
  text.line("Runtime Version: {}", info.runtime_version.value_or(unknown));
  text.line("Runtime Kind:    {}", info.runtime_kind.value_or(unknown));
  text.line("OS:              {}", info.os.value_or(unknown));
  text.line("Architecture:    {}", info.architecture.value_or(unknown));
  if (info.cpu_basis) text.line("CPU Basis:       {}", description_of(*info.cpu_basis));
  for (const ProcessRow& row : info.processes) {
    if (!row.process.assemblies.empty()) {
      const std::string list =
          fmt::format("PID {}: {}", id_text(row.process.id), fmt::join(row.process.assemblies, ", "));
      text.line("Assemblies:      {}", text.cut(list, text.room_after(17)));
    }
    if (row.process.command_line)
      text.line("Command Line:    {}", text.cut(*row.process.command_line, text.room_after(17)));
  }
  text.blank();
  text.strong("=== Providers ===");
  for (const EventCount& row : info.providers) text.line("{:>12}  {}", grouped(row.count), row.provider);
  text.blank();
  text.strong("=== Analyses ===");
  for (const Availability& row : info.analyses) {
    const std::array<std::string, 2> lines = recording_commands(*row.topic);
    text.line("  {:<11} {}", row.command,
              row.is_available ? "available" : "no events; " + row.own_hint.value_or(lines[0]));
    if (!row.is_available && !row.own_hint) text.line("  {:>22} {}", "or", lines[1]);
  }
  if (trace.warnings().empty()) return;
  text.blank();
  text.strong("=== Warnings ===");
  for (const Warning& warning : trace.warnings())
    text.paragraph(warning.message, fmt::format("  {}: ", warning.code));
}

class InfoCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "info",
            .summary = "What a trace holds: its times, processes and providers",
            .description = "Also tells which analyses the trace has events for, and how to record the rest.",
            .examples = {"info trace.nettrace", "info trace.nettrace --format json"},
            .topic = &topics::everything,
            .tables = {"processes", "providers", "analyses"},
            .takes_window = false};
  }

  Outcome run(Session& session) override {
    Trace& trace = session.trace();
    const TraceInfo info = gather_info(trace);
    if (session.format() != Format::text) {
      session.print(info_document(trace, info));
    } else {
      TextWriter text = session.text();
      print_info_basics(text, trace, info);
      print_info_additions(text, trace, info);
    }
    return Outcome::answered();
  }
};

}  // namespace

std::unique_ptr<Command> make_info() {
  return std::make_unique<InfoCommand>();
}

}  // namespace pvanalyze

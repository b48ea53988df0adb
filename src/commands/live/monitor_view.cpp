#include "monitor_view.h"

#include <chrono>
#include <utility>

#include "attachment.h"
#include "pvanalyze/base/process_usage.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/gcstats/details.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/report/sparkline.h"

namespace pvanalyze {
namespace {

constexpr size_t sparkline_seconds = 24;
constexpr size_t most_status_rows = 12;

Process process_of(const record::Target& target) {
  return {static_cast<ProcessId>(target.id), target.name};
}

// The processes of several containers may have one id.
std::pair<int64_t, std::string> key_of(const record::Target& target) {
  return {target.id, target.socket};
}

Json heap_in_gc_json(const HeapHistory& heap) {
  return {{"heap", heap.index},
          {"sizeBeforeMB", rounded(to_mb(heap.all.size_before), 2)},
          {"sizeAfterMB", rounded(to_mb(heap.all.size_after), 2)},
          {"survivedMB", rounded(to_mb(heap.collected.survived), 2)}};
}

}  // namespace

MonitorView::MonitorView(Session& session)
    : session_(session),
      is_json_(session.format() == Format::jsonl),
      text_(session.text()),
      status_(session.console()) {}

void MonitorView::attached(const record::Target& target) {
  const std::lock_guard lock(mutex_);
  Watched& process = watched_[key_of(target)] = {target, record::now()};
  measure(process);
  status_.erase();
  say_now(session_.console(), fmt::format("Watching {}.", target.label()));
  if (is_json_) {
    print_json_line(
        "attach", target,
        {{"commandLine", target.command_line}, {"runtimeVersion", or_null(target.runtime_version)}});
  }
}

void MonitorView::gc_finished(const record::Target& target, const TrackedGc& tracked, bool is_server_gc) {
  const std::lock_guard lock(mutex_);
  watched_[key_of(target)].trend.add(tracked.gc);
  if (!is_json_) return write_or_keep_failure([&] { print_gc_row(target, tracked, is_server_gc); });
  Json keys = gc_json(tracked.gc, process_of(target));
  keys.update(gc_detail_keys(tracked.gc));
  keys["heaps"] = array_of(tracked.heaps, heap_in_gc_json);
  print_json_line("gc", target, keys);
}

void MonitorView::detached(const record::Target& target, const std::vector<Warning>& warnings) {
  const std::lock_guard lock(mutex_);
  const uint64_t count = watched_[key_of(target)].trend.gc_count();
  watched_.erase(key_of(target));
  for (const Warning& warning : warnings) print_warning(warning);
  status_.erase();
  say_now(session_.console(), fmt::format("Saw {} in {}.", counted(count, "GC"), target.label()));
  if (is_json_)
    print_json_line("detach", target, {{"totalGCs", count}, {"warnings", array_of(warnings, warning_json)}});
}

void MonitorView::warn(const Warning& warning) {
  const std::lock_guard lock(mutex_);
  print_warning(warning);
}

void MonitorView::refresh() {
  const std::lock_guard lock(mutex_);
  for (auto& entry : watched_) {
    Watched& process = entry.second;
    if (record::now() - process.measured_at < std::chrono::seconds(1)) continue;
    measure(process);
    if (!is_json_) continue;
    const double age_ms = process.age_ms();
    print_json_line(
        "status", process.target,
        {{"timeMs", rounded(age_ms, 0)},
         {"heapSizeMB", rounded(to_mb(process.trend.heap_size()), 2)},
         {"allocationRateMBPerSec", rounded(to_mb(process.trend.allocated_per_second(age_ms)), 2)},
         {"pauseTimePercent", rounded(process.trend.pause_percent(age_ms), 2)},
         {"cpuPercent", rounded(process.cpu_percent, 1)}});
  }
  if (status_.is_due()) status_.show(status_lines());
}

void MonitorView::fail(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::move(failure);
}

std::exception_ptr MonitorView::failure() {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void MonitorView::measure(Watched& process) {
  const record::Instant now = record::now();
  const auto usage = process.target.is_local ? system::usage_of(process.target.id) : std::nullopt;
  const std::optional<uint64_t> cpu_ns = usage ? std::optional(usage->cpu_ns) : std::nullopt;
  process.cpu_percent.reset();
  if (cpu_ns && process.cpu_ns && *cpu_ns >= *process.cpu_ns) {
    process.cpu_percent =
        percent_of(static_cast<double>(*cpu_ns - *process.cpu_ns),
                   std::chrono::duration<double, std::nano>(now - process.measured_at).count());
  }
  process.cpu_ns = cpu_ns;
  process.measured_at = now;
  if (const std::optional<double> size = process.trend.heap_size()) process.heap_sizes.push_back(size);
  if (process.heap_sizes.size() > sparkline_seconds) process.heap_sizes.erase(process.heap_sizes.begin());
}

void MonitorView::print_gc_row(const record::Target& target, const TrackedGc& tracked, bool is_server_gc) {
  if (!table_) {
    table_.emplace(text_,
                   std::vector<Column>{{"PID", 7},
                                       {"Time s", 8},
                                       {"#", 6},
                                       {"Gen", 3},
                                       {"Kind", 10, Align::left},
                                       {"Reason", 16, Align::left},
                                       {"Pause ms", 8},
                                       {"Before MB", 9},
                                       {"After MB", 9},
                                       {"Promoted MB", 11},
                                       {" Server heaps MB", 16, Align::left}},
                   TableStyle{.gap = 1});
  }
  const Gc& gc = tracked.gc;
  std::vector<std::string> cells{std::to_string(target.id),
                                 fixed(gc.start_ms / 1000, 3),
                                 std::to_string(gc.number),
                                 std::to_string(gc.generation),
                                 kind_name(gc),
                                 reason_name(gc),
                                 fixed(gc.pause_ms(), 2),
                                 fixed(to_mb(gc.size_before), 1),
                                 fixed(to_mb(gc.size_after()), 1),
                                 fixed(to_mb(gc.promoted), 1)};
  if (is_server_gc || tracked.heaps.size() > 1) {
    std::string& heaps = cells.emplace_back();
    for (const HeapHistory& heap : tracked.heaps) heaps += ' ' + fixed(to_mb(heap.all.size_after), 1);
  }
  table_->row(cells);
}

void MonitorView::print_json_line(std::string_view type, const record::Target& target, const Json& keys) {
  Json line{{"type", type}};
  line.update(process_keys(process_of(target)));
  for (const auto& item : keys.items()) line[item.key() == "type" ? "gcType" : item.key()] = item.value();
  write_or_keep_failure([&] { JsonWriter(session_.out(), JsonStyle::compact).document(line); });
}

void MonitorView::print_warning(const Warning& warning) {
  status_.erase();
  Messages messages;
  messages.warn(warning);
  messages.print(session_.console());
}

void MonitorView::write_or_keep_failure(const std::function<void()>& write) {
  if (failure_) return;
  try {
    if (session_.console().out_is_terminal) status_.erase();
    write();
    session_.out().flush();
  } catch (const std::runtime_error&) {
    failure_ = std::current_exception();
  }
}

std::vector<std::string> MonitorView::status_lines() const {
  constexpr std::string_view layout = "{:>7} {:<14.14} {:>9} {:>10} {:>7} {:>6}  {}";
  std::vector<std::string> lines{
      "", fmt::format(layout, "PID", "Process", "Heap MB", "Alloc MB/s", "Paused", "CPU", "Heap over time")};
  for (const auto& [key, process] : watched_) {
    if (lines.size() == 2 + most_status_rows) {
      lines.push_back(fmt::format("and {} more", watched_.size() - most_status_rows));
      break;
    }
    const double age_ms = process.age_ms();
    lines.push_back(fmt::format(layout, process.target.id, process.target.name,
                                fixed(to_mb(process.trend.heap_size()), 1),
                                fixed(to_mb(process.trend.allocated_per_second(age_ms)), 1),
                                fixed(process.trend.pause_percent(age_ms), 1, "%"),
                                fixed(process.cpu_percent, 0, "%"), sparkline(process.heap_sizes)));
  }
  return lines;
}

}  // namespace pvanalyze

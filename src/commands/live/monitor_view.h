// What `monitor` prints: a line for each GC, and the state of each process. Any thread may call it.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "pvanalyze/analysis/gc/gc_tracker.h"
#include "pvanalyze/analysis/gc/gc_trend.h"
#include "pvanalyze/commands/framework/session.h"
#include "pvanalyze/report/json.h"
#include "pvanalyze/report/table.h"
#include "status_area.h"

namespace pvanalyze {

class MonitorView {
 public:
  explicit MonitorView(Session& session);

  void attached(const record::Target& target);
  void gc_finished(const record::Target& target, const TrackedGc& tracked, bool is_server_gc);
  void detached(const record::Target& target, const std::vector<Warning>& warnings);
  void warn(const Warning& warning);

  // Call it several times a second.
  void refresh();

  // A failure to write is kept until the sessions have been ended in good order.
  void fail(std::exception_ptr failure);
  std::exception_ptr failure();

 private:
  struct Watched {
    record::Target target;
    record::Instant start;
    GcTrend trend;
    std::vector<std::optional<double>> heap_sizes;  // one a second
    record::Instant measured_at;
    std::optional<uint64_t> cpu_ns;
    std::optional<double> cpu_percent;  // of one core

    double age_ms() const { return std::chrono::duration<double, std::milli>(record::now() - start).count(); }
  };

  static void measure(Watched& process);
  void print_gc_row(const record::Target& target, const TrackedGc& tracked, bool is_server_gc);
  void print_json_line(std::string_view type, const record::Target& target, const Json& keys);
  void print_warning(const Warning& warning);
  void write_or_keep_failure(const std::function<void()>& write);
  std::vector<std::string> status_lines() const;

  std::mutex mutex_;
  Session& session_;
  bool is_json_;
  TextWriter text_;
  std::optional<Table> table_;
  StatusArea status_;
  std::map<std::pair<int64_t, std::string>, Watched> watched_;
  std::exception_ptr failure_;
};

}  // namespace pvanalyze

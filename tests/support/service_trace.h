// Tells the story of a web service, in the events of ASP.NET Core, HttpClient and the task library.
//
//   ServiceTrace trace;
//   trace.request({1, 1}, 10, 25, "/orders/7", 200, "[id, 7]");
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/runtime_trace.h"

namespace pvanalyze::test {

// The id of the activity at that path, whose numbers are below 65,536, in process 100. No path gives zero.
using ActivityNumbers = std::vector<uint32_t>;
Guid activity_id(const ActivityNumbers& path);

// The id whose path is those bytes.
Guid packed_activity_id(const Buffer& path);

// The arguments of a diagnostic event.
using Arguments = std::vector<std::pair<std::string, std::string>>;

class ServiceTrace : public RuntimeTrace {
 public:
  using RuntimeTrace::RuntimeTrace;

  // The events that follow carry this activity's id. Each of the methods below calls it too.
  void within(const ActivityNumbers& path);

  void start_request(const ActivityNumbers& id, double ms, std::string_view path, uint64_t thread = 1);
  void stop_request(const ActivityNumbers& id, double ms, uint64_t thread = 1);
  void outcome(const ActivityNumbers& id, double ms, std::string_view path, int status,
               std::string_view route_values = {});
  // A whole GET, with its outcome if it has a status.
  void request(const ActivityNumbers& id, double from_ms, double to_ms, std::string_view path,
               std::optional<int> status = {}, std::string_view route_values = {});
  void kestrel(const ActivityNumbers& id, double ms, bool starts, std::string_view request_id,
               std::string_view path);

  // To the host "lab". Without a status it never ends.
  void call(const ActivityNumbers& id, double from_ms, double to_ms, std::string_view path,
            std::optional<int> status, uint32_t http_version = 1);
  // The pair "Store/Query".
  void query(const ActivityNumbers& id, double from_ms, double to_ms);

  // These keep the activity id that `within` gave.
  void diagnostic(double ms, std::string_view source, std::string_view name, const Arguments& arguments,
                  const Stack& stack = {});
  void span_end(double ms, std::string_view source, std::string_view name, double length_ms,
                std::string_view tags, Arguments more = {}, uint64_t thread = 1);
  // The method of `waiting_task`, which is `frame`, awaits `task`. Without an end it never resumes.
  void await(uint64_t frame, uint32_t task, uint32_t waiting_task, double from_ms,
             std::optional<double> to_ms);

  // The thread works for the activity in that time.
  void visit(const ActivityNumbers& id, double from_ms, double to_ms, uint64_t thread);

  void pool_adjustment(double ms, uint32_t goal, uint32_t reason);
  void queued_work(uint64_t id, double from_ms, double to_ms);
  void meter_counter(double ms, std::string_view name, std::string_view tags, std::string_view rate);

 private:
  std::optional<uint64_t> awaiter_;  // a frame of the task library
};

// A little of everything that `requests`, `threadpool` and `counters` look at.
Buffer trace_of_a_service(const TraceSpec& spec = {});

// So many requests, one after another, each with a path of its own.
Buffer trace_of_many_requests(size_t count);

}  // namespace pvanalyze::test

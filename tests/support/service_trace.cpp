#include "support/service_trace.h"

#include <fmt/format.h>

namespace pvanalyze::test {
namespace {

const std::string hosting_source = "Microsoft.AspNetCore.Hosting";
const TypeSpec request_start_type{
    hosting_source, 3, 0, "RequestStart", {{Code::text, "method"}, {Code::text, "path"}}, 1};
const TypeSpec request_stop_type{hosting_source, 4, 0, "RequestStop", {}, 2};

Guid guid_with_checksum(Payload bytes) {
  ByteReader reader(bytes.zeros(12 - bytes.size()).bytes());
  uint32_t sum = 0x599D99AD;
  for (int word = 0; word < 3; ++word) sum += reader.u32();
  return Guid::from(bytes.u32(sum ^ TraceSpec().process).bytes());
}

TypeSpec diagnostic_type(uint32_t id, const std::string& name, const std::string& second_field) {
  const FieldSpec pair{Code::structure, "", {{Code::text, "Key"}, {Code::text, "Value"}}};
  return {"Microsoft-Diagnostics-DiagnosticSource",
          id,
          0,
          name,
          {{Code::text, "SourceName"}, {Code::text, second_field}, {Code::array, "Arguments", {pair}}}};
}

Payload diagnostic_payload(std::string_view source, std::string_view name, const Arguments& arguments) {
  Payload payload = Payload().text(source).text(name).u16(arguments.size());
  for (const auto& [key, value] : arguments) payload.text(key).text(value);
  return payload;
}

}  // namespace

Guid packed_activity_id(const Buffer& path) {
  return guid_with_checksum(Payload().raw(path));
}

// Each number is written in the form that takes two bytes.
Guid activity_id(const ActivityNumbers& path) {
  Payload bytes;
  for (const uint32_t number : path) bytes.u8(0xD0).u16(number);
  return path.empty() ? Guid() : guid_with_checksum(bytes);
}

void ServiceTrace::within(const ActivityNumbers& path) {
  set_activity(activity_id(path));
}

void ServiceTrace::start_request(const ActivityNumbers& id, double ms, std::string_view path,
                                 uint64_t thread) {
  within(id);
  event(request_start_type, ms, thread, Payload().text("GET").text(path));
}

void ServiceTrace::stop_request(const ActivityNumbers& id, double ms, uint64_t thread) {
  within(id);
  event(request_stop_type, ms, thread, {});
}

void ServiceTrace::outcome(const ActivityNumbers& id, double ms, std::string_view path, int status,
                           std::string_view route_values) {
  within(id);
  diagnostic(ms, "Microsoft.AspNetCore", hosting_source + ".EndRequest",
             {{"Path", std::string(path)},
              {"StatusCode", std::to_string(status)},
              {"Route", std::string(route_values)}});
}

void ServiceTrace::diagnostic(double ms, std::string_view source, std::string_view name,
                              const Arguments& arguments, const Stack& stack) {
  event(diagnostic_type(2, "Event", "EventName"), ms, 1, diagnostic_payload(source, name, arguments), stack);
}

void ServiceTrace::span_end(double ms, std::string_view source, std::string_view name, double length_ms,
                            std::string_view tags, Arguments more, uint64_t thread) {
  more.insert(more.end(),
              {{"Ticks", fmt::format("{:.0f}", length_ms * 10'000)}, {"Tags", std::string(tags)}});
  event(diagnostic_type(12, "ActivityStop", "ActivityName"), ms, thread,
        diagnostic_payload(source, name, more));
}

void ServiceTrace::await(uint64_t frame, uint32_t task, uint32_t waiting_task, double from_ms,
                         std::optional<double> to_ms) {
  const std::string tasks = "System.Threading.Tasks.TplEventSource";
  if (!awaiter_) awaiter_ = method("System.Runtime.CompilerServices.TaskAwaiter", "OutputWaitEtwEvents");
  event({tasks, 10, 3}, from_ms, 1, Payload().u32(1).u32(0).u32(task).u32(2).u32(waiting_task),
        {*awaiter_, frame});
  if (to_ms) event({tasks, 11, 0}, *to_ms, 1, Payload().u32(1).u32(0).u32(task));
}

void ServiceTrace::request(const ActivityNumbers& id, double from_ms, double to_ms, std::string_view path,
                           std::optional<int> status, std::string_view route_values) {
  start_request(id, from_ms, path);
  if (status) outcome(id, to_ms, path, *status, route_values);
  stop_request(id, to_ms);
}

void ServiceTrace::kestrel(const ActivityNumbers& id, double ms, bool starts, std::string_view request_id,
                           std::string_view path) {
  const std::vector<FieldSpec> fields{
      {Code::text, "requestId"}, {Code::text, "path"}, {Code::text, "method"}};
  within(id);
  event({"Microsoft-AspNetCore-Server-Kestrel", starts ? 3U : 4U, 0, starts ? "RequestStart" : "RequestStop",
         fields},
        ms, 1, Payload().text(request_id).text(path).text("GET"));
}

void ServiceTrace::call(const ActivityNumbers& id, double from_ms, double to_ms, std::string_view path,
                        std::optional<int> status, uint32_t http_version) {
  const std::vector<FieldSpec> fields{{Code::text, "scheme"},
                                      {Code::text, "host"},
                                      {Code::i32, "port"},
                                      {Code::text, "pathAndQuery"},
                                      {Code::i32, "versionMajor"}};
  within(id);
  event({"System.Net.Http", 1, 0, "RequestStart", fields}, from_ms, 9,
        Payload().text("https").text("lab").u32(443).text(path).u32(http_version));
  if (!status) return;
  event({"System.Net.Http", 2, 0, "RequestStop", {{Code::i32, "statusCode"}}}, to_ms, 9,
        Payload().u32(static_cast<uint32_t>(*status)));
  visit({}, from_ms, from_ms, 9);
}

void ServiceTrace::query(const ActivityNumbers& id, double from_ms, double to_ms) {
  within(id);
  event({"Store", 1, 0, "QueryStart"}, from_ms, 9, {});
  event({"Store", 2, 0, "QueryStop"}, to_ms, 9, {});
  visit({}, from_ms, from_ms, 9);
}

void ServiceTrace::visit(const ActivityNumbers& id, double from_ms, double to_ms, uint64_t thread) {
  const TypeSpec type{
      "System.Threading.Tasks.TplEventSource", 25, 0, "SetActivityId", {{Code::guid, "NewId"}}};
  within({});
  event(type, from_ms, thread, Payload().raw(activity_id(id).bytes));
  event(type, to_ms, thread, Payload().zeros(16));
}

void ServiceTrace::pool_adjustment(double ms, uint32_t goal, uint32_t reason) {
  event({runtime_provider, 55, 0}, ms, 1, Payload().f64(1).u32(goal).u32(reason).u16(0));
  event({runtime_provider, 50, 0}, ms, 1, Payload().u32(goal).u32(0).u16(0));
}

void ServiceTrace::queued_work(uint64_t id, double from_ms, double to_ms) {
  const std::string source = "System.Diagnostics.Eventing.FrameworkEventSource";
  event({source, 30, 0, "ThreadPoolEnqueueWork", {{Code::i64, "workID"}}}, from_ms, 1, Payload().u64(id));
  event({source, 31, 0, "ThreadPoolDequeueWork", {{Code::i64, "workID"}}}, to_ms, 2, Payload().u64(id));
}

void ServiceTrace::meter_counter(double ms, std::string_view name, std::string_view tags,
                                 std::string_view rate) {
  const std::vector<FieldSpec> fields{
      {Code::text, "meterName"}, {Code::text, "instrumentName"}, {Code::text, "tags"}, {Code::text, "rate"}};
  event({"System.Diagnostics.Metrics", 4, 0, "CounterRateValuePublished", fields}, ms, 1,
        Payload().text("App").text(name).text(tags).text(rate));
}

Buffer trace_of_a_service(const TraceSpec& spec) {
  ServiceTrace trace(spec);
  const uint64_t loop = trace.method("System.Threading.PortableThreadPool+WorkerThread", "WorkerThreadStart");
  const uint64_t dispatch = trace.method("System.Threading.ThreadPoolWorkQueue", "Dispatch");
  const uint64_t work = trace.method("App.Orders", "Find");
  trace.samples(0, 8, 1, {work, dispatch, loop}, true);
  trace.samples(0, 8, 2, {trace.method("System.Threading.Thread", "Sleep"), work, dispatch, loop});
  trace.visit({1, 1}, 1, 4, 1);
  trace.request({1, 1}, 1, 20, "/orders/7", 200, "[id, 7]");
  trace.tick(2, "App.Order", 100'000, 40, 0, {work});
  trace.kestrel({1, 1, 1}, 1, true, "a", "/orders/7");
  trace.kestrel({1, 1, 1}, 20, false, "a", "/orders/7");
  trace.call({1, 1, 2}, 5, 9, "/results/7?key=1", 503);
  trace.query({1, 1, 3}, 10, 12);
  trace.request({1, 2}, 13, 15, "/<b>%1b\x1b[2J", 404);
  trace.start_request({1, 3}, 16, "/watch");
  trace.blocking_gc(1, 0, 17, 18);
  trace.pool_adjustment(3, 2, 8);
  trace.queued_work(5, 2, 6);
  trace.meter_counter(21, "orders", "kind=\x1b[2J", "2");
  return trace.finish();
}

Buffer trace_of_many_requests(size_t count) {
  TraceBuilder builder;
  const TypeId start = builder.define(request_start_type);
  const TypeId stop = builder.define(request_stop_type);
  for (size_t index = 0; index < count; ++index) {
    const auto ms = static_cast<double>(index);
    const Guid id = guid_with_checksum(Payload().u8(0x1F).u32(index + 1));
    builder.add({.type = start,
                 .ms = ms,
                 .payload = Payload().text("GET").text(fmt::format("/users/u{}", index)),
                 .sorted = true,
                 .activity = id});
    builder.add({.type = stop, .ms = ms + 0.5, .sorted = true, .activity = id});
    if (index % 1000 == 999) builder.end_block();
  }
  return builder.finish();
}

}  // namespace pvanalyze::test

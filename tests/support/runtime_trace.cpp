#include "support/runtime_trace.h"

#include "pvanalyze/base/interner.h"
#include "pvanalyze/base/ranking.h"

namespace pvanalyze::test {
namespace {

constexpr uint64_t app_module = 0xA00;
constexpr uint32_t method_size = 0x100;

Payload method_payload(uint64_t address, std::string_view type, std::string_view name,
                       uint64_t code_version = 0, uint64_t module = app_module) {
  constexpr uint32_t jitted = 0x8;
  Payload payload = Payload().u64(address).u64(module).u64(address).u32(method_size).u32(0).u32(jitted);
  return payload.text(type).text(name).text("void  ()").u16(0).u64(code_version);
}

}  // namespace

void RuntimeTrace::event(const TypeSpec& type, double ms, uint64_t thread, const Payload& payload,
                         const Stack& stack) {
  const auto is_same = [&type](const TypeSpec& known) {
    return std::tie(known.provider, known.id, known.version, known.name) ==
           std::tie(type.provider, type.id, type.version, type.name);
  };
  const auto index =
      static_cast<size_t>(std::find_if(types_.begin(), types_.end(), is_same) - types_.begin());
  if (index == types_.size()) types_.push_back(type);
  events_.push_back({.type = static_cast<TypeId>(index + 1),
                     .ms = ms,
                     .thread = thread,
                     .payload = payload,
                     .stack = stack,
                     .process = process_,
                     .activity = activity_});
}

void RuntimeTrace::runtime(uint32_t id, uint32_t version, double ms, uint64_t thread, const Payload& payload,
                           const Stack& stack) {
  event({runtime_provider, id, version}, ms, thread, payload, stack);
}

void RuntimeTrace::process_info(double ms, std::string_view command_line) {
  event({"Microsoft-DotNETCore-EventPipe", 1, 0, "ProcessInfo", {{Code::text, "CommandLine"}}}, ms, 1,
        Payload().text(command_line));
}

uint64_t RuntimeTrace::method(std::string_view type, std::string_view name, std::string_view path) {
  const auto list = [this](uint32_t id, uint32_t version, const Payload& payload) {
    event({runtime_provider + "Rundown", id, version}, 0, 1, payload);
    rundown_.push_back(events_.back());
    events_.pop_back();
  };
  if (rundown_.empty() || rundown_.back().process != process_) {
    list(154, 1, Payload().u64(app_module).u64(1).u32(0).u32(0).text("/app/App.dll").text("").u16(0));
  }
  const uint64_t start = 0x10000 + rundown_.size() * method_size;
  const uint64_t module = path == app_path ? app_module : start;
  if (path != app_path) list(154, 1, Payload().u64(module).u64(1).u32(0).u32(0).text(path).text("").u16(0));
  list(144, 2, method_payload(start, type, name, 0, module));
  return start + 1;
}

uint64_t RuntimeTrace::loaded_method(std::string_view type, std::string_view name, std::string_view path) {
  const uint64_t start = 0x4000000 + events_.size() * method_size;
  runtime(152, 1, 0, 1, Payload().u64(start).u64(1).u32(0).u32(0).text(path).text("").u16(0));
  runtime(143, 2, 0, 1, method_payload(start, type, name, 0, start));
  return start + 1;
}

void RuntimeTrace::load(double ms, uint64_t address, std::string_view name) {
  runtime(143, 2, ms, 1, method_payload(address, "App.Emitted", name));
}

void RuntimeTrace::unload(double ms, uint64_t address, std::string_view name) {
  runtime(144, 2, ms, 1, method_payload(address, "App.Emitted", name));
}

void RuntimeTrace::compile(double from_ms, double to_ms, uint64_t thread, std::string_view name,
                           uint64_t code_version) {
  constexpr uint32_t il_size = 10;
  Payload start = Payload().u64(1).u64(app_module).u32(0).u32(il_size);
  runtime(145, 1, from_ms, thread, start.text("App.Compiled").text(name).text("void  ()").u16(0));
  runtime(143, 2, to_ms, thread, method_payload(0x900000, "App.Compiled", name, code_version));
}

void RuntimeTrace::sample(double ms, uint64_t thread, const Stack& stack, bool managed) {
  constexpr uint64_t sampler_thread = 999'999;
  event({"Microsoft-DotNETCore-SampleProfiler", 0}, ms, thread, Payload().u32(managed ? 2 : 1), stack);
  events_.back().capture_thread = sampler_thread;
}

void RuntimeTrace::samples(int from_ms, int to_ms, uint64_t thread, const Stack& stack, bool managed) {
  for (int ms = from_ms; ms < to_ms; ++ms) sample(ms, thread, stack, managed);
}

void RuntimeTrace::thrown(double ms, std::string_view type, std::string_view message, const Stack& stack) {
  runtime(80, 1, ms, 1, Payload().text(type).text(message).u64(0).u32(0).u16(0).u16(0), stack);
}

void RuntimeTrace::begin_wait(double ms, uint64_t thread, uint64_t lock, uint64_t owner, const Stack& stack) {
  runtime(81, 2, ms, thread, Payload().u8(0).u16(0).u64(lock).u64(0).u64(owner), stack);
}

void RuntimeTrace::end_wait(double ms, uint64_t thread) {
  runtime(91, 0, ms, thread, Payload().u8(0).u16(0));
}

void RuntimeTrace::tick(double ms, std::string_view type, uint64_t bytes, uint64_t object_size, uint32_t heap,
                        const Stack& stack) {
  Payload payload =
      Payload().u32(bytes).u32(heap).u16(0).u64(bytes).u64(type.size()).text(type).u32(0).u64(0);
  // Version 4 added the object's size.
  if (object_size > 0) payload.u64(object_size);
  runtime(10, object_size > 0 ? 4 : 3, ms, 1, payload, stack);
}

void RuntimeTrace::allocation_sample(double ms, std::string_view type, uint64_t object_size) {
  runtime(303, 0, ms, 1, Payload().u32(0).u16(0).u64(1).text(type).u64(0).u64(object_size).u64(0));
}

void RuntimeTrace::suspend(double from_ms, double to_ms, uint64_t thread, uint32_t reason) {
  runtime(9, 1, from_ms, thread, Payload().u32(reason).u32(0).u16(0));
  runtime(8, 1, to_ms, thread, Payload().u16(0));
}

void RuntimeTrace::begin_restart(double ms, uint64_t thread) {
  runtime(7, 1, ms, thread, Payload().u16(0));
}

void RuntimeTrace::restart(double ms, uint64_t thread) {
  runtime(3, 1, ms, thread, Payload().u16(0));
}

void RuntimeTrace::gc_start(double ms, uint64_t thread, uint32_t number, uint32_t generation,
                            clr::GcType type, clr::GcReason reason) {
  runtime(1, 2, ms, thread,
          Payload().u32(number).u32(generation).u32(index_of(reason)).u32(index_of(type)).u16(0).u64(0));
}

void RuntimeTrace::gc_history(double ms, bool background, uint32_t heaps, uint64_t gen0_before) {
  runtime(205, 2, ms, 1, Payload().u64(0).u32(heaps).zeros(12).u32(background ? 1 : 0).zeros(10));
  for (uint32_t heap = 0; heap < heaps; ++heap) {
    constexpr size_t generation_size = 80;
    Payload payload = Payload().u16(0).zeros(68).u32(heap).u64(0).u32(clr::generation_count);
    runtime(204, 3, ms, 1, payload.u64(gen0_before).zeros(clr::generation_count * generation_size - 8));
  }
}

void RuntimeTrace::gc_end(double ms, uint64_t thread, uint32_t number, uint64_t size_after) {
  runtime(2, 1, ms, thread, Payload().u32(number).u32(0).u16(0));
  runtime(4, 1, ms, thread, Payload().u64(size_after).zeros(86));
}

void RuntimeTrace::blocking_gc(uint32_t number, uint32_t generation, double from_ms, double to_ms,
                               clr::GcReason reason) {
  suspend(from_ms, from_ms, 1);
  gc_start(from_ms, 1, number, generation, clr::GcType::blocking, reason);
  gc_end(to_ms, 1, number);
  restart(to_ms, 1);
}

void RuntimeTrace::dynamic_event(double ms, std::string_view name, const Payload& data) {
  runtime(39, 0, ms, 1, Payload().text(name).sized32(data).u16(0));
}

Buffer RuntimeTrace::finish() const {
  std::vector<EventSpec> events = events_;
  sort_by(events, &EventSpec::ms);
  for (EventSpec listed : rundown_) {
    listed.ms = events.empty() ? 0 : events.back().ms;
    events.push_back(std::move(listed));
  }
  constexpr size_t events_in_a_block = 16;
  TraceBuilder builder(spec_);
  for (const TypeSpec& type : types_) builder.define(type);
  for (size_t i = 0; i < events.size(); ++i) {
    events[i].sorted = true;
    builder.add(events[i]);
    if ((i + 1) % events_in_a_block == 0) builder.end_block();
  }
  return builder.finish();
}

namespace {

// What the runtime writes during a GC for a heap snapshot: a static field holds an order, which holds
// another.
void write_small_heap(RuntimeTrace& trace, double ms) {
  constexpr uint64_t type = 7;
  constexpr uint64_t first = 0x1000;
  constexpr uint64_t second = 0x1040;
  const auto write = [&](uint32_t id, const Payload& payload) {
    trace.event({runtime_provider, id, 0}, ms, 1, payload);
  };
  const auto batch_of = [](uint32_t count) { return Payload().u32(0).u32(count).u16(0); };
  write(15, Payload().u32(1).u16(0).u64(type).u64(0).u32(0).u32(0).u8(0x12).text("App.Order").u32(0));
  write(38, Payload().u32(1).u64(0).u16(0).u64(0).u64(first).u64(0).u32(0).text("Orders"));
  write(18, batch_of(2).u64(first).u64(40).u64(type).u64(1).u64(second).u64(40).u64(type).u64(0));
  write(19, batch_of(1).u64(second).u32(0));
}

}  // namespace

Buffer trace_of_everything(const TraceSpec& spec) {
  RuntimeTrace trace(spec);
  const uint64_t main = trace.method("App.Program", "Main");
  const uint64_t work = trace.method("App.Jobs.Cache`1[System.Int32]", ".ctor");
  const uint64_t sleep = trace.method("System.Threading.Thread", "Sleep");
  trace.compile(0, 1.5, 1, "Main");
  trace.load(2, 0x800000, "Emitted");
  trace.samples(2, 8, 1, {work, 0x800001, main});
  trace.samples(2, 8, 2, {sleep, main});
  trace.unload(9, 0x800000, "Emitted");
  trace.tick(10, "App.Order", 100'000, 40, 0, {work, main});
  trace.tick(11, "System.Byte[]", 200'000, 200'000, 1, {main});
  trace.blocking_gc(1, 0, 12, 14);
  write_small_heap(trace, 13);
  trace.gc_history(13, false, 1, 100'000);
  trace.suspend(15, 15.5, 1);
  trace.gc_start(16, 1, 2, 2, clr::GcType::background, clr::GcReason::induced);
  trace.restart(17, 1);
  trace.gc_history(19, true, 1, 50'000);
  trace.gc_end(20, 3, 2, 30'000);
  trace.dynamic_event(21, "HeapCountSample", Payload().u16(1).u64(1).u64(9000).u64(2000).u64(0));
  trace.dynamic_event(21, "SizeAdaptationTuning", Payload().u16(1).u16(2).zeros(60));
  trace.dynamic_event(21, "SizeAdaptationFullGCTuning", Payload().u16(1).u16(2).zeros(60));
  trace.thrown(22, "App.Failure", "It <b>broke</b>\n", {work, main});
  trace.begin_wait(23, 2, 0x70, 1, {main});
  trace.end_wait(25, 2);
  const std::vector<FieldSpec> fields{{Code::boolean, "flag"},
                                      {Code::date, "when"},
                                      {Code::array, "rows", {{Code::structure, "", {{Code::f64, "x"}}}}},
                                      {Code::text, "note"}};
  trace.event({"App", 1, 0, "RequestStart", fields, 1}, 26, 1,
              Payload().u32(1).u64(133'000'000'000'000'000).u16(2).f64(0.5).f64(-2).text("Größe"));
  trace.process_info(30, "/usr/bin/dotnet App.dll");
  return trace.finish();
}

}  // namespace pvanalyze::test

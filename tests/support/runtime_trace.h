// Tells a story in the runtime's own events, with 64-bit pointers. They may be told in any order.
//
//   RuntimeTrace trace;
//   const uint64_t main = trace.method("App.Program", "Main");
//   trace.samples(0, 100, 1, {main});
//   trace.blocking_gc(1, 0, 20, 25);
#pragma once

#include <tuple>

#include "pvanalyze/schema/clr/gc_events.h"
#include "support/trace_builder.h"

namespace pvanalyze::test {

inline const std::string runtime_provider = "Microsoft-Windows-DotNETRuntime";

class RuntimeTrace {
 public:
  static constexpr std::string_view app_path = "/app/App.dll";

  explicit RuntimeTrace(const TraceSpec& spec = {}) : spec_(spec) {}

  // What follows is of that process. Only version 6 has more than one.
  void switch_to(uint32_t process) { process_ = process; }
  // What follows carries that activity id.
  void set_activity(const Guid& id) { activity_ = id; }
  void event(const TypeSpec& type, double ms, uint64_t thread, const Payload& payload,
             const Stack& stack = {});
  void process_info(double ms, std::string_view command_line);

  // Lists a method and its module in the rundown, and returns an address within it.
  uint64_t method(std::string_view type, std::string_view name, std::string_view path = app_path);
  // The same by the events of their loading, which need no rundown.
  uint64_t loaded_method(std::string_view type, std::string_view name, std::string_view path = app_path);
  void load(double ms, uint64_t address, std::string_view name);
  void unload(double ms, uint64_t address, std::string_view name);
  // A code version above 0 is a higher tier.
  void compile(double from_ms, double to_ms, uint64_t thread, std::string_view name,
               uint64_t code_version = 0);

  void sample(double ms, uint64_t thread, const Stack& stack, bool managed = false);
  // One for each millisecond from `from_ms` up to, but not at, `to_ms`.
  void samples(int from_ms, int to_ms, uint64_t thread, const Stack& stack, bool managed = true);
  void thrown(double ms, std::string_view type, std::string_view message, const Stack& stack = {});
  void begin_wait(double ms, uint64_t thread, uint64_t lock, uint64_t owner, const Stack& stack);
  void end_wait(double ms, uint64_t thread);
  // The heap is 0 for small, 1 for large and 2 for pinned objects.
  void tick(double ms, std::string_view type, uint64_t bytes, uint64_t object_size, uint32_t heap = 0,
            const Stack& stack = {});
  void allocation_sample(double ms, std::string_view type, uint64_t object_size);

  // The steps of a GC, and then a whole one on thread 1.
  void suspend(double from_ms, double to_ms, uint64_t thread, uint32_t reason = 1);
  void begin_restart(double ms, uint64_t thread);
  void restart(double ms, uint64_t thread);
  void gc_start(double ms, uint64_t thread, uint32_t number, uint32_t generation, clr::GcType type = {},
                clr::GcReason reason = {});
  void gc_history(double ms, bool background, uint32_t heaps, uint64_t gen0_before);
  void gc_end(double ms, uint64_t thread, uint32_t number, uint64_t size_after = 0);
  void blocking_gc(uint32_t number, uint32_t generation, double from_ms, double to_ms,
                   clr::GcReason reason = {});
  void dynamic_event(double ms, std::string_view name, const Payload& data);

  Buffer finish() const;

 private:
  void runtime(uint32_t id, uint32_t version, double ms, uint64_t thread, const Payload& payload,
               const Stack& stack = {});

  TraceSpec spec_;
  std::optional<uint32_t> process_;
  Guid activity_;
  std::vector<TypeSpec> types_;
  std::vector<EventSpec> events_;
  std::vector<EventSpec> rundown_;
};

// A little of everything that any command looks at, in about 10 KB.
Buffer trace_of_everything(const TraceSpec& spec = {});

}  // namespace pvanalyze::test

// The events of the kernel's sampler. Those that name code are written once, before the first stack that
// needs them or soon after, and hold for the whole recording.
#pragma once

#include "pvanalyze/schema/collector/collector_events.h"

namespace pvanalyze::collector {

// Ends a stack that could not be followed to its root. No code lies there.
inline constexpr uint64_t lost_root_address = 1;

enum class SamplePlace : uint8_t {
  program,
  after_system_call,  // also in the program; such samples are all that shows where system time is spent
  kernel,
};

// A running thread, with its stack. It has the provider, the id and the first field of the runtime's own
// samples, so that other tools read it as one of those. Its name tells it apart.
struct KernelSample : Stored<KernelSample, 0, 2> {
  static constexpr std::string_view stored_provider = "Microsoft-DotNETCore-SampleProfiler";
  static constexpr std::string_view name = "KernelSample";

  uint32_t type = 2;  // "in managed code", which other tools count as CPU time
  uint32_t interval_us = 0;
  SamplePlace place{};
  uint8_t covers_system_time = 0;  // 1 if the kernel's own time is sampled too

  static bool matches(const EventType& event) {
    return event.name == name && event.provider == stored_provider && event.version == version;
  }

  void fields(auto& field) {
    field("Type", type);
    field("IntervalUs", interval_us);
    field("Place", place);
    field("CoversSystemTime", covers_system_time);
  }
};

// At the start of a recording that was to have CPU samples.
struct SamplerChosen : Stored<SamplerChosen, 10, 2> {
  static constexpr std::string_view name = "SamplerChosen";

  std::string sampler;  // "kernel" or "runtime"
  std::string reason;   // why not the kernel's

  void fields(auto& field) {
    field("Sampler", sampler);
    field("Reason", reason);
  }
};

// A part of a file that is mapped as code.
struct NativeModule : Stored<NativeModule, 11, 2> {
  static constexpr std::string_view name = "NativeModule";

  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t load_bias = 0;  // an address less this is the file's own
  std::string build_id;    // in hexadecimal; empty if it has none
  std::string path;

  void fields(auto& field) {
    field("Start", start);
    field("End", end);
    field("LoadBias", load_bias);
    field("BuildId", build_id);
    field("Path", path);
  }
};

struct NativeFunction : Stored<NativeFunction, 12, 2> {
  static constexpr std::string_view name = "NativeFunction";

  uint64_t start = 0;
  uint64_t end = 0;
  std::string text;

  void fields(auto& field) {
    field("Start", start);
    field("End", end);
    field("Name", text);
  }
};

// A method that the JIT has inlined somewhere. Its id, and its module's, are the runtime's.
struct InlinedMethod : Stored<InlinedMethod, 13, 2> {
  static constexpr std::string_view name = "InlinedMethod";

  uint64_t method_id = 0;
  uint64_t module_id = 0;
  uint32_t token = 0;
  std::string type;
  std::string method;
  std::string signature;

  void fields(auto& field) {
    field("MethodID", method_id);
    field("ModuleID", module_id);
    field("MethodToken", token);
    field("MethodNamespace", type);
    field("MethodName", method);
    field("MethodSignature", signature);
  }
};

// The code in a range belongs to an inlined method. There is one for each level of inlining.
struct InlinedCode : Stored<InlinedCode, 14, 2> {
  static constexpr std::string_view name = "InlinedCode";

  uint64_t start = 0;
  uint32_t size = 0;
  uint64_t host_method_id = 0;  // of the method that was compiled
  uint32_t depth = 0;           // 1 if that calls it itself
  uint64_t method_id = 0;
  uint32_t il_offset = 0;  // within the inlined method

  void fields(auto& field) {
    field("Start", start);
    field("Size", size);
    field("HostMethodID", host_method_id);
    field("Depth", depth);
    field("MethodID", method_id);
    field("ILOffset", il_offset);
  }
};

// The collector did not empty the kernel's buffer in time.
struct LostSamples : Stored<LostSamples, 15, 2> {
  static constexpr std::string_view name = "LostSamples";

  uint64_t count = 0;

  void fields(auto& field) { field("Count", count); }
};

}  // namespace pvanalyze::collector

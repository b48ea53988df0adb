// What a frame of a call stack is: a location, in a function, in a module. The code map holds them all.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "pvanalyze/symbols/frame_name.h"
#include "pvanalyze/trace/event.h"

namespace pvanalyze {

enum class ModuleId : uint32_t { unknown };
enum class FunctionId : uint32_t {
  unnamed,
  truncated,  // stands for the outer frames of a stack that the collector cut off
};
enum class BodyId : uint32_t { none };

// The full names of those two.
inline constexpr std::string_view unnamed_frame = "?!?";
inline constexpr std::string_view truncated_frame = "[truncated stack]";

// Says which PDB was built with a module.
struct PdbIdentity {
  std::array<uint8_t, 16> signature{};  // a GUID, as it lies in the PDB
  uint32_t age = 0;
  std::string build_path;

  bool operator==(const PdbIdentity&) const = default;
};

// An assembly or a native image. Processes that load the same file share one.
struct Module {
  std::string name;  // "Shop" for /app/Shop.dll
  std::string path;  // on the traced machine; empty if the trace does not say
  std::optional<PdbIdentity> pdb;
  bool is_kernel = false;  // or a driver

  bool operator==(const Module&) const = default;
  size_t hash() const { return hash_of(Hash()(name), Hash()(path)); }
};

// A managed method or a native function. All compilations of a method share one.
struct Function {
  ModuleId module{};
  FrameName name;
  uint32_t token = 0;  // of a method in its module's metadata, if the trace has it

  bool operator==(const Function&) const = default;
  size_t hash() const { return hash_of(module, name.hash(), token); }
};

// One compilation of a managed method.
struct MethodBody {
  uint64_t start = 0;
  uint32_t size = 0;
  bool is_jitted = false;
  // The runtime's MethodID and ReJITID, by which its other events refer to this compilation.
  uint64_t method_id = 0;
  uint64_t code_version = 0;
  ProcessId process{};
  uint32_t tier = 0;  // as in the flags of its event
};

// What an address says of where its thread was.
enum class AddressKind : uint8_t {
  return_address,  // of the instruction after a call
  exact,           // of the instruction itself
  interrupted,     // of the next instruction when the kernel took its sample; the time went to the one before
  stopping_place,  // where the runtime's sampler could stop the thread, which is not where its time went
  inlined,         // nothing: the location is in an inlined method, and has an IL offset instead
};

struct Location {
  uint64_t address = 0;
  FunctionId function{};
  BodyId body{};        // none unless a method event covers the address
  bool is_osr = false;  // its symbol says that it took over a running method, by on-stack replacement
  AddressKind kind{};
  uint32_t il_offset = 0;
};

}  // namespace pvanalyze

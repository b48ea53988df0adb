// The events that say which code was compiled, and where it lies.
#pragma once

#include "pvanalyze/schema/clr/view.h"

namespace pvanalyze::clr {

struct MethodFlags {
  uint32_t bits;

  bool is_jitted() const { return (bits & 0x8) != 0; }
  uint32_t tier() const { return bits >> 7 & 7; }
};

struct MethodName {
  Text type;  // with its namespace
  Text name;
  Text signature;

  void fields(auto& field) {
    field("MethodNamespace", type);
    field("MethodName", name);
    field("MethodSignature", signature);
  }
};

// What follows the place of a method's code.
struct MethodNaming {
  MethodName name;
  std::optional<uint64_t> code_version;

  void fields(auto& field) {
    name.fields(field);
    field("ReJITID", code_version);
  }
};

struct MethodCode {
  uint64_t method_id;
  uint64_t module_id;
  uint64_t start;
  uint32_t size;
  uint32_t token;
  MethodFlags flags;
  Rest naming;  // a MethodNaming, which few methods will be asked for

  void fields(auto& field) {
    field("MethodID", method_id);
    field("ModuleID", module_id);
    field("MethodStartAddress", start);
    field("MethodSize", size);
    field("MethodToken", token);
    field("MethodFlags", flags.bits);
    field("MethodNamespace", naming);
  }
};

template <EventKey... Keys>
struct MethodEvent : View<MethodEvent<Keys...>, Keys...> {
  MethodCode code;

  void fields(auto& field) { code.fields(field); }
};

using MethodLoaded = MethodEvent<runtime(143), runtime(139), rundown(143)>;
using MethodUnloaded = MethodEvent<runtime(144)>;
using MethodListed = MethodEvent<rundown(144), runtime(140)>;  // in the rundown at the end of a trace

struct ModuleNamed : View<ModuleNamed, runtime(152), runtime(153), rundown(153), rundown(154)> {
  uint64_t id;
  uint32_t flags;
  Text path;
  Text native_path;
  std::optional<Bytes> pdb_signature;
  std::optional<uint32_t> pdb_age;
  std::optional<Text> pdb_path;

  // It is native and has no IL. Its id is its base address.
  bool is_native_aot_image() const { return (flags & 0x2) != 0 && path.empty() && !native_path.empty(); }

  void fields(auto& field) {
    field("ModuleID", id);
    field("ModuleFlags", flags);
    field("ModuleILPath", path);
    field("ModuleNativePath", native_path);
    field("ManagedPdbSignature", pdb_signature);
    field("ManagedPdbAge", pdb_age);
    field("ManagedPdbBuildPath", pdb_path);
  }
};

struct JittingStarted : View<JittingStarted, runtime(145)> {
  uint32_t il_size;
  MethodName name;

  void fields(auto& field) {
    field("MethodILSize", il_size);
    name.fields(field);
  }
};

// A load in its short or its verbose form.
struct JittingEnded : View<JittingEnded, runtime(141), runtime(143)> {
  uint64_t module_id;
  uint32_t native_size;
  MethodFlags flags;
  std::optional<uint64_t> code_version;
  std::optional<Text> type;
  std::optional<Text> name;
  std::optional<Text> signature;

  void fields(auto& field) {
    field("ModuleID", module_id);
    field("MethodSize", native_size);
    field("MethodFlags", flags.bits);
    field("ReJITID", code_version);
    field("MethodNamespace", type);
    field("MethodName", name);
    field("MethodSignature", signature);
  }
};

struct InliningSucceeded : View<InliningSucceeded, runtime(185)> {};
struct InliningFailed : View<InliningFailed, runtime(186), runtime(192)> {};

// The next two are from machine-wide recordings.
struct NativeMapping : View<NativeMapping, EventKey{Provider::universal_system, 3}> {
  uint64_t id;
  uint64_t start;
  uint64_t end;
  Text path;

  void fields(auto& field) {
    field("Id", id);
    field("StartAddress", start);
    field("EndAddress", end);
    field("FileName", path);
  }
};

struct NativeSymbol : View<NativeSymbol, EventKey{Provider::universal_system, 4}> {
  uint64_t mapping_id;
  uint64_t start;
  uint64_t end;
  Text name;

  void fields(auto& field) {
    field("MappingId", mapping_id);
    field("StartAddress", start);
    field("EndAddress", end);
    field("Name", name);
  }
};

}  // namespace pvanalyze::clr

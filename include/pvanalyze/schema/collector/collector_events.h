// The events that `pvanalyze collect` adds to a trace: what it asked the runtime for, and the CPU time that
// the kernel counted. The collector writes them by these definitions, and analyzers read them by the same.
//
// This is a stored format, described in docs/input.md. An event may gain fields at its end, and new events
// may be added. Any other change needs a new version; readers pass over versions that they do not know.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/base/byte_writer.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/trace/event.h"

namespace pvanalyze::collector {

inline constexpr std::string_view provider_name = "Pvanalyze-ThreadCpu";
inline constexpr uint32_t event_level = 4;

namespace detail {

template <class Member>
void put(ByteWriter& out, const Member& value) {
  if constexpr (std::is_same_v<Member, std::string>) {
    out.utf16z(value);
  } else {
    out.raw(ByteWriter().u64(static_cast<uint64_t>(value)).bytes().first(sizeof value));
  }
}

inline std::vector<uint8_t> copy_of(const ByteWriter& written) {
  const Bytes bytes = written.bytes();
  return {bytes.begin(), bytes.end()};
}

// As the nettrace metadata names the type: text, or an unsigned integer of 1, 4 or 8 bytes.
template <class Member>
constexpr uint32_t type_code() {
  if (std::is_same_v<Member, std::string>) return 18;
  if (sizeof(Member) == 1) return 6;
  return sizeof(Member) == 4 ? 10 : 12;
}

}  // namespace detail

// Gives a struct that lists its `fields` both directions: Dispatcher::on reads it, and `payload_of` writes
// it.
template <class Struct, uint32_t Id, uint32_t Version = 1>
struct Stored {
  static constexpr std::string_view stored_provider = provider_name;
  static constexpr uint32_t version = Version;
  static constexpr uint32_t id = Id;
  // The runtime counts its own metadata ids up from 1, and a clash is fatal to other readers.
  static constexpr uint32_t metadata_id = 999'999 + Id;

  static bool matches(const EventType& type) {
    return type.id == Id && type.provider == provider_name && type.version == Version;
  }

  static bool read(Bytes payload, Struct& out) {
    ByteReader reader(payload);
    auto fill = [&reader]<class Member>(std::string_view /*name*/, Member& member) {
      if constexpr (std::is_same_v<Member, std::string>) {
        member = from_utf16(reader.utf16z());
      } else {
        member = static_cast<Member>(reader.unsigned_of(sizeof member));
      }
    };
    out.fields(fill);
    return reader.ok();
  }

  static std::optional<bool (*)(Bytes, Struct&)> reader_for(const EventType& type) {
    if (!Struct::matches(type)) return std::nullopt;
    return &read;
  }
};

// What a thread was doing when it was read.
enum class RunState : uint8_t {
  unknown,
  runnable,
  futex_sleep,  // also a thread that the sampler or the GC has stopped
  other_sleep,
};

// Written only if a counter has changed since the thread's last reading. Both count from the thread's start.
struct ThreadCpu : Stored<ThreadCpu, 1> {
  static constexpr std::string_view name = "ThreadCpu";

  uint32_t thread = 0;  // as the runtime knows it, so inside its PID namespace
  uint64_t cpu_ns = 0;
  uint64_t ready_ns = 0;  // runnable, but without a core
  RunState state = RunState::unknown;

  void fields(auto& field) {
    field("ThreadId", thread);
    field("CpuNs", cpu_ns);
    field("ReadyNs", ready_ns);
    field("State", state);
  }
};

// A thread can be named several times; the last name holds.
struct ThreadName : Stored<ThreadName, 2> {
  static constexpr std::string_view name = "ThreadName";

  uint32_t thread = 0;
  std::string text;

  void fields(auto& field) {
    field("ThreadId", thread);
    field("Name", text);
  }
};

// Opens every poll; the ThreadCpu events of the poll follow it with the same timestamp. It counts from the
// start of the process, and includes threads that have ended. The first poll lists every thread, and is
// only a baseline.
struct ProcessCpu : Stored<ProcessCpu, 3> {
  static constexpr std::string_view name = "ProcessCpu";

  uint64_t cpu_ns = 0;

  void fields(auto& field) { field("CpuNs", cpu_ns); }
};

// One for each provider that the session turned on, at the start of the trace. They tell "none happened"
// from "not recorded".
struct ProviderEnabled : Stored<ProviderEnabled, 4> {
  static constexpr std::string_view name = "ProviderEnabled";

  std::string provider;
  uint64_t keywords = 0;
  uint32_t level = 0;
  std::string arguments;

  void fields(auto& field) {
    field("Provider", provider);
    field("Keywords", keywords);
    field("Level", level);
    field("Arguments", arguments);
  }
};

template <class Struct>
std::vector<uint8_t> payload_of(Struct event) {
  ByteWriter payload;
  auto append = [&payload](std::string_view /*name*/, const auto& member) { detail::put(payload, member); };
  event.fields(append);
  return detail::copy_of(payload);
}

// The payload of the metadata record that defines the event, in nettrace versions 4 and 5.
template <class Struct>
std::vector<uint8_t> definition_of() {
  uint32_t field_count = 0;
  ByteWriter fields;
  auto describe = [&]<class Member>(std::string_view name, const Member& /*member*/) {
    ++field_count;
    fields.u32(detail::type_code<Member>()).utf16z(name);
  };
  Struct().fields(describe);

  constexpr uint64_t keywords = 0;
  ByteWriter out;
  out.u32(Struct::metadata_id).utf16z(Struct::stored_provider).u32(Struct::id).utf16z(Struct::name);
  out.u64(keywords).u32(Struct::version).u32(event_level).u32(field_count).raw(fields.bytes());
  return detail::copy_of(out);
}

inline std::vector<std::vector<uint8_t>> all_definitions() {
  return {definition_of<ThreadCpu>(), definition_of<ThreadName>(), definition_of<ProcessCpu>(),
          definition_of<ProviderEnabled>()};
}

}  // namespace pvanalyze::collector

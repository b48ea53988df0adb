#include "pvanalyze/record/eventpipe/protocol.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/errors.h"

namespace pvanalyze::record {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view message_magic = "DOTNET_IPC_V1\0"sv;
constexpr std::string_view greeting_magic = "ADVR_V1\0"sv;
constexpr size_t cookie_size = 16;

struct IpcCommand {
  uint8_t set;
  uint8_t id;
};

constexpr IpcCommand stop_tracing{2, 1};
constexpr IpcCommand collect_tracing_2{2, 3};  // every runtime since 3.1 has it
constexpr IpcCommand collect_tracing_4{2, 5};
constexpr IpcCommand resume_runtime{4, 1};
constexpr IpcCommand set_environment_variable{4, 3};
constexpr IpcCommand process_info_2{4, 4};

ByteWriter ipc_message(IpcCommand command, const ByteWriter& payload = {}) {
  const size_t size = message_header_size + payload.size();
  if (size > UINT16_MAX)
    throw UsageError(fmt::format("the request takes {} bytes, and a runtime accepts {}", size, UINT16_MAX));
  ByteWriter message;
  message.raw(message_magic).u16(static_cast<uint16_t>(size)).u8(command.set).u8(command.id).u16(0);
  return message.raw(payload.bytes());
}

void put_ipc_string(ByteWriter& out, std::string_view text) {
  ByteWriter units;
  if (!text.empty()) units.utf16z(text);
  out.u32(static_cast<uint32_t>(units.size() / 2)).raw(units.bytes());
}

std::string take_ipc_string(ByteReader& reader) {
  const Bytes units = reader.bytes(uint64_t{reader.u32()} * 2);
  return from_utf16(ByteReader(units).utf16z());
}

}  // namespace

ByteWriter start_request(const SessionRequest& session) {
  if (session.buffer_mb == 0 || session.buffer_mb > most_buffer_mb)
    throw UsageError(fmt::format("--buffersize takes 1 to {} MB", most_buffer_mb));
  if (session.providers.empty())
    throw UsageError("there is nothing to record: give --providers, or a profile");
  constexpr uint32_t nettrace_format = 1;
  ByteWriter payload;
  // In a 32-bit process 4096 MB would wrap around to 0.
  payload.u32(std::min(session.buffer_mb, most_buffer_mb - 1)).u32(nettrace_format);
  if (session.is_of_gcs_alone) {
    constexpr uint64_t gc_rundown = 0x1;
    constexpr uint8_t no_stacks = 0;
    payload.u64(session.wants_rundown ? gc_rundown : 0).u8(no_stacks);
  } else {
    payload.u8(session.wants_rundown ? 1 : 0);
  }
  payload.u32(static_cast<uint32_t>(session.providers.size()));
  for (const Provider& provider : session.providers) {
    payload.u64(provider.keywords).u32(provider.level);
    put_ipc_string(payload, provider.name);
    put_ipc_string(payload, provider.arguments);
  }
  return ipc_message(session.is_of_gcs_alone ? collect_tracing_4 : collect_tracing_2, payload);
}

ByteWriter stop_request(uint64_t session_id) {
  return ipc_message(stop_tracing, ByteWriter().u64(session_id));
}

ByteWriter process_info_request() {
  return ipc_message(process_info_2);
}

ByteWriter resume_request() {
  return ipc_message(resume_runtime);
}

ByteWriter set_variable_request(std::string_view name, std::string_view value) {
  ByteWriter payload;
  put_ipc_string(payload, name);
  // No string at all would remove the variable, but NativeAOT crashes on that.
  payload.u32(static_cast<uint32_t>(ByteWriter().utf16z(value).size() / 2)).utf16z(value);
  return ipc_message(set_environment_variable, payload);
}

std::optional<ReplyHeader> parse_reply_header(Bytes bytes) {
  ByteReader reader(bytes);
  const std::string_view magic = as_chars(reader.bytes(message_magic.size()));
  const size_t size = reader.u16();
  const uint8_t set = reader.u8();
  const uint8_t id = reader.u8();
  reader.u16();
  if (!reader.ok() || magic != message_magic || size < message_header_size || set != 0xFF)
    return std::nullopt;
  return ReplyHeader{id == 0, size - message_header_size};
}

std::string failure_text(Bytes payload) {
  switch (const uint32_t code = ByteReader(payload).u32()) {
    case 0x80131384: return "it did not accept the request's contents";
    case 0x80131385: return "it does not know the request; .NET Core 3.1 or later is needed";
    case 0x80004005: return "it could not start another session";
    default: return fmt::format("error {:#010x}", code);
  }
}

std::optional<RuntimeInfo> parse_process_info(Bytes payload) {
  ByteReader reader(payload);
  reader.skip(sizeof(uint64_t) + cookie_size);
  RuntimeInfo info{take_ipc_string(reader)};
  take_ipc_string(reader);  // the operating system
  take_ipc_string(reader);  // the architecture
  info.entry_assembly = take_ipc_string(reader);
  info.version = take_ipc_string(reader);
  info.version.resize(std::min(info.version.find('+'), info.version.size()));  // A commit's hash may follow.
  return reader.ok() ? std::optional(info) : std::nullopt;
}

std::optional<Greeting> parse_greeting(Bytes bytes) {
  ByteReader reader(bytes);
  if (as_chars(reader.bytes(greeting_magic.size())) != greeting_magic) return std::nullopt;
  const Greeting greeting{std::string(as_chars(reader.bytes(cookie_size))), reader.i64()};
  return reader.ok() ? std::optional(greeting) : std::nullopt;
}

}  // namespace pvanalyze::record

// The messages of the runtime's diagnostics protocol, as bytes. A connection carries one request and its
// reply; after a request to start a session it goes on to carry the trace.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/base/byte_writer.h"
#include "pvanalyze/record/eventpipe/providers.h"

namespace pvanalyze::record {

// The runtime uses no more than this, and a buffer of 0 MB crashes some versions of it.
inline constexpr uint32_t most_buffer_mb = 4096;

struct SessionRequest {
  std::vector<Provider> providers;
  uint32_t buffer_mb = 256;
  bool wants_rundown = true;
  bool is_of_gcs_alone = false;  // no stacks, and only the GC's part of the rundown; it needs .NET 9
};

// Throws UsageError for a request that no runtime should be sent.
ByteWriter start_request(const SessionRequest& session);
ByteWriter stop_request(uint64_t session_id);
ByteWriter process_info_request();
ByteWriter resume_request();
ByteWriter set_variable_request(std::string_view name, std::string_view value);

inline constexpr size_t message_header_size = 20;

struct ReplyHeader {
  bool is_success = false;
  size_t payload_size = 0;
};

// Each parser gives nothing for bytes that are no such message.
std::optional<ReplyHeader> parse_reply_header(Bytes bytes);

// What the payload of a failure means.
std::string failure_text(Bytes payload);

struct RuntimeInfo {
  std::string command_line;
  std::string entry_assembly;
  std::string version;
};

std::optional<RuntimeInfo> parse_process_info(Bytes payload);

// What a runtime sends first when it connects to us.
struct Greeting {
  static constexpr size_t size = 34;

  std::string cookie;  // tells runtimes apart
  int64_t process = 0;
};

std::optional<Greeting> parse_greeting(Bytes bytes);

}  // namespace pvanalyze::record

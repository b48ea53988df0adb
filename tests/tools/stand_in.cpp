// Plays a .NET runtime on the diagnostics protocol, for tests that have no .NET. It says on standard output
// what it is asked, and ends after a minute at the latest.
//
//   pvanalyze_stand_in [MANNER [ARGUMENT]]
//
//   good          a trace with three GCs, which ends when it is asked to
//   brief         the same, but the program ends by itself, with code 7
//   replay FILE   that trace
//   sdk COMMAND   calls itself "dotnet", and runs the command as `dotnet run` would
//   silent, garbage, refusing   never answers; answers nonsense; refuses the session
//   mute, junk    accepts the session, and then sends nothing, or nonsense
//   cut, garbled  dies within the trace's last block; sends nonsense after it
//   deaf          ignores the request to stop
//   slow          answers a request for a session a byte at a time, without end
//   dripping      does that with its trace, once it is asked to stop
//   suspended     waits to be resumed, though nothing shows that
//   contained KEY   listens as PID 1, as in a container of its own
#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <utility>

#include "pvanalyze/base/channel.h"
#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/base/unicode.h"
#include "support/runtime_trace.h"

namespace pvanalyze::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_view_literals;

constexpr uint64_t side_session_id = 43;
constexpr std::string_view nonsense = "HTTP/1.1 400 Bad Request\r\nConnection: close\r\n\r\n";

int64_t monotonic_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void tell(const std::string& line) {
  fmt::print("{}\n", line);
  (void)std::fflush(stdout);
}

class Message {
 public:
  Message& chars(std::string_view text) {
    bytes_ += text;
    return *this;
  }

  template <class Number>
  Message& number(Number value) {
    return chars({reinterpret_cast<const char*>(&value), sizeof value});
  }

  Message& ascii(std::string_view text) {
    number(static_cast<uint32_t>(text.size() + 1));
    for (const char letter : text) number(static_cast<uint16_t>(letter));
    return number(uint16_t{0});
  }

  const std::string& str() const { return bytes_; }

 private:
  std::string bytes_;
};

void send(const Channel& channel, std::string_view bytes) {
  channel.write(as_bytes(bytes), 10s);
}

void reply(const Channel& channel, const Message& payload, uint8_t status = 0) {
  Message header;
  header.chars("DOTNET_IPC_V1\0"sv).number(static_cast<uint16_t>(20 + payload.str().size()));
  send(channel, header.number(uint8_t{0xFF}).number(status).number(uint16_t{0}).chars(payload.str()).str());
}

Buffer read_exactly(const Channel& channel, size_t count) {
  Buffer bytes(count);
  for (size_t filled = 0; filled < count;) {
    const size_t arrived = channel.read(std::span(bytes).subspan(filled), 2s).value_or(0);
    if (arrived == 0) return {};
    filled += arrived;
  }
  return bytes;
}

std::string read_string(ByteReader& reader) {
  return from_utf16(ByteReader(reader.bytes(uint64_t{reader.u32()} * 2)).utf16z());
}

Buffer file_bytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class StandIn {
 public:
  StandIn(std::string manner, std::string argument)
      : manner_(std::move(manner)), argument_(std::move(argument)), listener_(own_address()) {
    const char* const port = std::getenv("DOTNET_DiagnosticPorts");
    if (port != nullptr)
      port_ = Channel::default_folder().starts_with('\\') ? Channel::default_folder() + port : port;
    is_suspended_ = !port_.empty() || manner_ == "suspended";
    if (!is_suspended_) tell("running");
  }

  int run() {
    for (const int64_t end = monotonic_ns() + 60'000'000'000; monotonic_ns() < std::min(end, exit_ns_);) {
      if (std::optional<Channel> channel = listener_.accept(5ms)) serve(std::move(*channel), {});
      serve_port();
      if (is_dripping_ && stream_) send(*stream_, "\1");
      if (manner_ == "sdk" && !is_suspended_) return leave(std::system(argument_.c_str()) == 0 ? 0 : 1);
    }
    if (manner_ != "cut") end_trace();
    return leave(7);
  }

 private:
  std::string own_address() const {
    if (manner_ == "contained")
      return fmt::format("{}dotnet-diagnostic-1-{}-socket", Channel::default_folder(), argument_);
    const int64_t id = system::own_process_id();
    const std::optional<system::ProcessFacts> facts = system::facts_of(id);
    return fmt::format("{}dotnet-diagnostic-{}{}", Channel::default_folder(), id,
                       facts ? fmt::format("-{}-socket", facts->start_time) : "");
  }

  int leave(int code) const {
    listener_.remove_address();
    return code;
  }

  static void set_variable(const Channel& channel, ByteReader& request) {
    tell("set " + read_string(request));
    const bool has_value = request.u32() > 0;
    if (!has_value) std::abort();  // as NativeAOT does
    reply(channel, Message().number(0));
  }

  void serve_port() {
    if (port_.empty()) return;
    if (!port_channel_) {
      std::error_code ignored;
      std::optional<Channel> channel = Channel::connect(port_, ignored);
      if (!channel) return;
      const int64_t id = system::own_process_id();
      send(*channel,
           Message().chars("ADVR_V1\0"sv).number(id).number(id).number(id).number(uint16_t{0}).str());
      port_channel_.emplace(std::move(*channel));
    }
    Buffer first(1);
    const std::optional<size_t> count = port_channel_->read(first, 5ms);
    if (count == 0U) return;
    if (count) serve(std::move(*port_channel_), first);
    port_channel_.reset();
  }

  void serve(Channel channel, const Buffer& already_read) {
    Buffer header = read_exactly(channel, 20 - already_read.size());
    if (header.empty()) return;
    header.insert(header.begin(), already_read.begin(), already_read.end());
    ByteReader fields(Bytes(header).subspan(14));
    const Buffer payload = read_exactly(channel, fields.u16() - header.size());
    if (manner_ == "silent") return ignored_.push_back(std::move(channel));
    if (manner_ == "garbage") return send(channel, nonsense);
    ByteReader request(payload);
    switch (fields.u16()) {  // the command's id, and then its set
      case 0x0302: return start_session(std::move(channel), request, false);
      case 0x0502: return start_session(std::move(channel), request, true);
      case 0x0102: return stop_session(channel, request.u64());
      case 0x0104: return resume(channel);
      case 0x0304: return set_variable(channel, request);
      case 0x0404: return describe(channel);
      default: return reply(channel, Message().number(0x80131385), 0xFF);
    }
  }

  void describe(const Channel& channel) const {
    Message info;
    info.number(system::own_process_id())
        .chars(std::string(16, 'c'))
        .ascii("/usr/bin/dotnet Shop.dll " + manner_);
    reply(channel,
          info.ascii("Linux").ascii("x64").ascii(manner_ == "sdk" ? "dotnet" : "Shop").ascii("10.0.1+abc"));
  }

  void resume(const Channel& channel) {
    reply(channel, Message().number(0));
    if (!std::exchange(is_suspended_, false)) return;
    tell("running");
    if (manner_ == "brief") exit_ns_ = monotonic_ns() + 300'000'000;
    if (stream_) begin_trace();
  }

  void start_session(Channel channel, ByteReader& request, bool has_rundown_keywords) {
    if (manner_ == "refusing") return reply(channel, Message().number(0x80004005), 0xFF);
    std::string line = fmt::format("session of {} MB", request.u32());
    request.u32();
    if ((has_rundown_keywords ? request.u64() : request.u8()) != 0) line += " with rundown";
    if (has_rundown_keywords) request.u8();  // whether it wants stacks
    for (uint32_t count = request.u32(); count > 0 && request.ok(); --count) {
      const uint64_t keywords = request.u64();
      const uint32_t level = request.u32();
      const std::string name = read_string(request);
      line += fmt::format(" {}:{:#x}:{}:{}", name, keywords, level, read_string(request));
    }
    if (line.ends_with("Pvanalyze-Rundown:0xffffffffffffffff:5:") || line.ends_with(":0x800000:5:"))
      return serve_side_session(channel, line);
    tell(line);
    if (manner_ == "slow")
      return drip(std::move(channel), Message().chars("DOTNET_IPC_V1\0\xFF\xFF\xFF\0\0\0"sv));
    reply(channel, Message().number(uint64_t{42}));
    stream_.emplace(std::move(channel));
    if (!is_suspended_) begin_trace();
  }

  static void serve_side_session(const Channel& channel, const std::string& line) {
    tell("side " + line);
    reply(channel, Message().number(side_session_id));
    RuntimeTrace rundown({.start_ticks = monotonic_ns()});
    rundown.method("Shop.Program", "Main");
    send(channel, as_chars(rundown.finish()));
  }

  // What the start promises never all comes.
  void drip(Channel channel, const Message& start) {
    send(channel, start.str());
    stream_.emplace(std::move(channel));
    is_dripping_ = true;
  }

  void stop_session(const Channel& channel, uint64_t id) {
    if (manner_ == "deaf" || id == side_session_id) return;
    if (manner_ == "dripping")
      return drip(std::move(*stream_),
                  Message().chars("\5\5\1").number(2).number(2).number(7).chars("SPBlock\6").number(60'000));
    tell("stopped");
    end_trace();
    reply(channel, Message().number(uint64_t{42}));
  }

  // All of it but the byte that ends it.
  void begin_trace() {
    if (manner_ == "mute") return;
    if (manner_ == "junk") return send(*stream_, nonsense);
    RuntimeTrace story(
        {.process = static_cast<uint32_t>(system::own_process_id()), .start_ticks = monotonic_ns()});
    for (uint32_t number = 1; number <= 3; ++number) {
      story.blocking_gc(number, number - 1, number, number + 0.5);
      story.gc_history(number + 0.25, false, 2, 4'000'000);
    }
    story.samples(0, 3, 1, {story.method("Shop.Program", "Main")});
    const Buffer trace = manner_ == "replay" ? file_bytes(argument_) : story.finish();
    sent_ = trace.size() - (manner_ == "cut" ? 10 : 1);
    send(*stream_, as_chars(trace).substr(0, sent_));
    if (manner_ == "garbled") send(*stream_, nonsense);
    if (manner_ == "cut" || manner_ == "brief") exit_ns_ = monotonic_ns() + 300'000'000;
  }

  // Like a runtime, with a sequence point that is later than all else.
  void end_trace() {
    if (!stream_) return;
    Message end;
    if (manner_ != "replay") {
      end.chars("\5\5\1").number(2).number(2).number(7).chars("SPBlock\6").number(12);
      end.chars(std::string((4 - (sent_ + end.str().size()) % 4) % 4, '\0'))
          .number(monotonic_ns())
          .number(0)
          .chars("\6");
    }
    send(*stream_, end.chars("\1").str());
    stream_.reset();
  }

  std::string manner_;
  std::string argument_;
  Listener listener_;
  std::string port_;
  std::optional<Channel> port_channel_;
  std::optional<Channel> stream_;
  std::vector<Channel> ignored_;
  size_t sent_ = 0;
  int64_t exit_ns_ = INT64_MAX;
  bool is_suspended_ = false;
  bool is_dripping_ = false;
};

}  // namespace
}  // namespace pvanalyze::test

int main(int argc, char** argv) {
  try {
    return pvanalyze::test::StandIn(argc > 1 ? argv[1] : "good", argc > 2 ? argv[2] : "").run();
  } catch (const std::exception& error) {
    (void)std::fputs(error.what(), stderr);
    return 1;
  }
}

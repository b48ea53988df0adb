#include "pvanalyze/record/eventpipe/target.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze::record {
namespace {

[[noreturn]] void refuse_garbage() {
  throw InputError("its answer is not that of a .NET runtime");
}

[[noreturn]] void refuse_closed() {
  throw InputError("it closed the connection without an answer");
}

// `dotnet Shop.dll` gives "Shop".
std::string program_named_by(const std::vector<std::string>& words) {
  if (words.empty()) return "";
  const std::string_view executable = program_name_of(words.front());
  for (size_t index = 1; executable == "dotnet" && index < words.size(); ++index) {
    if (ends_with_ignoring_case(words[index], ".dll")) return std::string(program_name_of(words[index]));
    if (index == 1 && words[index] != "exec" && !words[index].starts_with('-')) break;  // a verb of the SDK
  }
  return std::string(executable);
}

}  // namespace

Deadline::Deadline(Milliseconds patience) : patience_(patience), earlier_interrupts_(Interrupts::count()) {}

Milliseconds Deadline::step() const {
  return std::min(std::chrono::ceil<Milliseconds>(start_ + patience_ - now()), Milliseconds(20));
}

void Deadline::check() const {
  // A signal may be delivered twice, and its echo must not spoil the request to stop.
  constexpr Milliseconds time_for_usual_answer{300};
  const auto waited = now() - start_;
  if (Interrupts::count() > earlier_interrupts_ && waited >= time_for_usual_answer)
    throw InputError("the wait for its answer was interrupted");
  if (waited >= patience_) refuse_silence(patience_);
}

std::string Target::label() const {
  return name.empty() ? fmt::format("process {}", id) : fmt::format("{} (PID {})", name, id);
}

void Target::set_names(const RuntimeInfo& info) {
  const std::optional<system::ProcessFacts> facts = is_local ? system::facts_of(id) : std::nullopt;
  const std::vector<std::string> words = facts ? facts->arguments : std::vector<std::string>();
  name = info.entry_assembly.empty() ? program_named_by(words) : info.entry_assembly;
  // A suspended runtime does not know its arguments yet.
  const bool is_told = !info.command_line.empty() && (!is_suspended || words.empty());
  command_line = is_told ? info.command_line : fmt::format("{}", fmt::join(words, " "));
  if (!info.version.empty()) runtime_version = info.version;
}

bool Target::matches(std::string_view text) const {
  return contains_ignoring_case(name, text) || contains_ignoring_case(command_line, text);
}

std::vector<uint8_t> receive(const Channel& channel, size_t count, const Deadline& deadline) {
  std::vector<uint8_t> bytes(count);
  for (std::span<uint8_t> rest = bytes; !rest.empty();) {
    const std::optional<size_t> arrived = channel.read(rest, deadline.step());
    if (!arrived) refuse_closed();
    rest = rest.subspan(*arrived);
    if (!rest.empty()) deadline.check();
  }
  return bytes;
}

Reply ask(const Channel& channel, const ByteWriter& request, Milliseconds patience) {
  const Deadline deadline(patience);
  if (!channel.write(request.bytes(), patience)) refuse_closed();
  const std::optional<ReplyHeader> header =
      parse_reply_header(receive(channel, message_header_size, deadline));
  if (!header) refuse_garbage();
  return {header->is_success, receive(channel, header->payload_size, deadline)};
}

RuntimeInfo ask_for_info(const Channel& channel, Milliseconds patience) {
  const Reply reply = ask(channel, process_info_request(), patience);
  if (!reply.is_success) return {};
  const std::optional<RuntimeInfo> info = parse_process_info(reply.payload);
  if (!info) refuse_garbage();
  return *info;
}

void resume(Target& target, Milliseconds patience) {
  if (target.is_suspended) {
    ask(target.connect(patience), resume_request(), patience);
  } else if (!target.socket.empty()) {
    try {
      target.connect(patience).write(resume_request().bytes(), patience);  // The answer tells nothing.
    } catch (const InputError&) {
      return;  // It has ended, and what it had sent can still be read.
    }
  }
  target.is_suspended = false;
}

void refuse_silence(Milliseconds patience) {
  throw InputError(fmt::format("it did not answer within {} s; it may be stopped, or in a debugger",
                               std::chrono::duration<double>(patience).count()));
}

}  // namespace pvanalyze::record

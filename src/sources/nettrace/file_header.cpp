#include "pvanalyze/sources/nettrace/file_header.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/trace/value_text.h"

namespace pvanalyze::nettrace {
namespace {

constexpr std::string_view nettrace_magic = "Nettrace";
constexpr std::string_view serializer_magic = "!FastSerialization.1";

constexpr SourceTraits linux_recorder{.stack_top = StackTop::native_writer,
                                      .stack_limit = 128,
                                      .limit_counts_kernel_frames = false,
                                      .counts_lost_events = false};

constexpr uint32_t unknown_cpu_count = UINT16_MAX;  // as NativeAOT writes it

class HeaderCutShort : public InputError {
 public:
  HeaderCutShort() : InputError("it is truncated within its header, so it holds no events") {}
};

void require_whole(const ByteReader& reader) {
  if (!reader.ok()) throw HeaderCutShort();
}

void require_sound(bool sound, std::string_view part) {
  if (!sound) throw InputError(fmt::format("its header is damaged ({})", part));
}

[[noreturn]] void refuse_version(std::string_view format, uint32_t version, std::string_view advice) {
  throw InputError(fmt::format("it is {} version {}, and pvanalyze reads netperf 3 and nettrace 4 to 6; {}",
                               format, version, advice));
}

void read_clock_and_pointer_size(ByteReader& reader, TraceHeader& trace) {
  const Bytes start_time = reader.bytes(16);
  trace.clock.start_ticks = reader.i64();
  trace.clock.ticks_per_second = reader.i64();
  const uint32_t pointer_size = reader.u32();
  require_whole(reader);
  require_sound(trace.clock.ticks_per_second > 0, "the clock has no frequency");
  require_sound(pointer_size == 4 || pointer_size == 8, "the pointer size is neither 4 nor 8");
  trace.clock.start_time = date_of(start_time);
  trace.pointer_size = static_cast<uint8_t>(pointer_size);
}

// The format calls it a rate, but it is an interval in nanoseconds.
double sampling_interval_ms(uint32_t declared) {
  return declared / 1e6;
}

void read_trace_object(ByteReader& reader, FileHeader& header) {
  const bool is_netperf = header.dialect == Dialect::netperf;
  const std::optional<ObjectStart> start = read_object_start(reader, header.dialect);
  require_whole(reader);
  require_sound(start.has_value(), "it does not begin with an object");
  if (start->version < 3) refuse_version("netperf", start->version, "record with .NET Core 2.1 or later");
  if (start->version > (is_netperf ? 3 : 5)) {
    refuse_version(is_netperf ? "netperf" : "nettrace", start->version, "look for a newer pvanalyze");
  }
  require_sound(start->name == "Trace", "the first object is not the trace's");

  TraceHeader& trace = header.trace;
  trace.format_version = start->version;
  read_clock_and_pointer_size(reader, trace);
  trace.process = static_cast<ProcessId>(reader.u32());
  trace.cpu_count = reader.u32();
  if (trace.cpu_count == unknown_cpu_count) trace.cpu_count = 0;
  trace.sampling_interval_ms = sampling_interval_ms(reader.u32());
  reader.skip(1);  // the end of the object
  require_whole(reader);
}

void read_v6_trace_block(ByteReader& reader, TraceHeader& trace) {
  trace.format_version = reader.u32();
  require_whole(reader);
  if (trace.format_version != 6)
    refuse_version("nettrace", trace.format_version, "look for a newer pvanalyze");
  reader.skip(4);  // the minor version
  const uint32_t size_and_kind = reader.u32();
  ByteReader block(reader.bytes(size_and_kind & 0xFFFFFF));
  require_whole(reader);
  require_sound(size_and_kind >> 24 == 1, "the first block is not the trace's");

  read_clock_and_pointer_size(block, trace);
  bool states_sampling_rate = false;
  for (size_t pairs = block.backed_count(block.u32(), 2); pairs > 0; --pairs) {
    const std::string_view key = as_chars(block.bytes(block.varuint()));
    const std::string_view text = as_chars(block.bytes(block.varuint()));
    uint32_t number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) continue;
    if (key == "ProcessId") trace.process = static_cast<ProcessId>(number);
    if (key == "HardwareThreadCount") trace.cpu_count = number;
    if (key != "ExpectedCPUSamplingRate") continue;
    trace.sampling_interval_ms = sampling_interval_ms(number);
    states_sampling_rate = true;
  }
  // Only the Linux recorder, which takes its stacks from the kernel, names no process.
  if (!trace.process) trace.traits = linux_recorder;
  // It always states its sampling rate. Another writer's last sequence point may have any time.
  trace.traits.marks_its_end = !trace.process && states_sampling_rate;
  trace.traits.is_machine_wide = trace.traits.marks_its_end;
}

FileHeader parse_whole_header(Bytes file) {
  FileHeader header;
  ByteReader reader(file);
  const bool is_nettrace = as_chars(file).starts_with(nettrace_magic);
  if (is_nettrace) reader.skip(nettrace_magic.size());

  const uint32_t magic_size = reader.u32();
  require_whole(reader);
  if (is_nettrace && magic_size == 0) {
    header.dialect = Dialect::v6;
    read_v6_trace_block(reader, header.trace);
  } else {
    header.dialect = is_nettrace ? Dialect::v4 : Dialect::netperf;
    const std::string_view magic = as_chars(reader.bytes(serializer_magic.size()));
    require_whole(reader);
    require_sound(magic_size == magic.size() && magic == serializer_magic, "the signature is wrong");
    read_trace_object(reader, header);
  }
  header.first_block = file.size() - reader.remaining();
  return header;
}

}  // namespace

// A stream may pause after its header, so this never asks for a byte that the header may not have.
FileHeader read_file_header(input::Input& input) {
  for (size_t wanted = 1;;) {
    const Bytes start = input.peek(wanted);
    if (std::optional<FileHeader> header = parse_file_header(start)) return *header;
    if (start.size() < wanted) throw HeaderCutShort();
    wanted = start.size() + 1;
  }
}

std::optional<FileHeader> parse_file_header(Bytes start) {
  try {
    return parse_whole_header(start);
  } catch (const HeaderCutShort&) {
    return std::nullopt;
  }
}

ByteWriter v4_file_header(const TraceHeader& trace) {
  constexpr uint32_t version = 4;
  constexpr int day_of_week = 0;  // Nobody reads it.
  ByteWriter out;
  write_object_start(out.raw(v4_signature), {version, version, "Trace"});
  const CivilTime utc = trace.clock.start_time ? trace.clock.start_time->utc() : CivilTime{.year = 0};
  for (const int part :
       {utc.year, utc.month, day_of_week, utc.day, utc.hour, utc.minute, utc.second, utc.fraction / 10'000})
    out.u16(static_cast<uint16_t>(part));
  out.i64(trace.clock.start_ticks).i64(trace.clock.ticks_per_second).u32(trace.pointer_size);
  out.u32(static_cast<uint32_t>(trace.process.value_or(ProcessId{0})));
  out.u32(trace.cpu_count > 0 ? trace.cpu_count : unknown_cpu_count);
  out.u32(static_cast<uint32_t>(std::llround(trace.sampling_interval_ms * 1e6))).u8(end_of_object);
  return out;
}

}  // namespace pvanalyze::nettrace

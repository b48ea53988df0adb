// The kernel's events in an ETL file: whose they are, their stacks, and their fields.
#include "support/check.h"
#include "support/read_back.h"
#include "support/windows_trace.h"

namespace pvanalyze::test {
namespace {

using kernel::Group;

std::vector<ReadEvent> kernel_events_named(const Buffer& file, std::string_view name) {
  ReadBack back = read_back(file);
  std::erase_if(back.events, [&](const ReadEvent& event) { return back.types[event.type].name != name; });
  return back.events;
}

// "40/44 50/44"
std::string owners_of(const Buffer& file, std::string_view name) {
  std::string owners;
  for (const ReadEvent& event : kernel_events_named(file, name)) {
    owners +=
        (owners.empty() ? "" : " ") + std::to_string(event.process) + "/" + std::to_string(event.thread);
  }
  return owners;
}

std::vector<Stack> sampled_stacks(const Buffer& file) {
  std::vector<Stack> stacks;
  for (const ReadEvent& event : kernel_events_named(file, "PerfInfo/Sample")) stacks.push_back(event.stack);
  return stacks;
}

Document first_kernel_payload(kernel::EventKey key, uint8_t version, const Payload& payload) {
  WindowsTrace trace;
  trace.kernel(trace.at(1, 40, 44), key, version, payload);
  return json_of(trace.finish(), "events --from 1").at(0).at("payload");
}

}  // namespace

TEST_CASE("a sample belongs to the process that has its thread id at the time", "[etl]") {
  WindowsTrace trace;
  trace.bare_sample(trace.at(1, 0, 44), 1);  // before the list of threads
  trace.thread(trace.at(2), kernel::thread_listed_at_start, 40, 44);
  trace.thread(trace.at(3), kernel::thread_stop, 40, 44);
  trace.bare_sample(trace.at(4, 0, 44), 1);
  trace.thread(trace.at(5, 60, 64), kernel::thread_start, 50, 44);
  trace.bare_sample(trace.at(6, 0, 44), 1);
  trace.bare_sample(trace.at(7, 0, 99), 1);
  trace.bare_sample(trace.at(8, 0, 0), 1);     // idle
  trace.bare_sample(trace.at(9, 0, 0), 1, 1);  // in a DPC
  const Buffer file = trace.finish();
  CHECK(owners_of(file, "PerfInfo/Sample") == "40/44 40/44 50/44 -1/99 0/0");
  CHECK(owners_of(file, "Thread/Start") == "50/44");
  CHECK(column(json_of(file, "info")["processes"], "processId") == "40 50 0");
}

TEST_CASE("two processes with one id keep their names and figures apart", "[etl]") {
  WindowsTrace trace;
  trace.process(trace.at(1), kernel::process_start, 40, "First.exe");
  trace.blocking_gc(trace.at(2, 40, 44), 1, 1);
  trace.blocking_gc(trace.at(4, 40, 44), 2, 1);
  trace.process(trace.at(6), kernel::process_stop, 40, "First.exe");
  trace.process(trace.at(7), kernel::process_start, 40, "Second.exe");
  trace.blocking_gc(trace.at(8, 40, 48), 1, 1);
  const Buffer file = trace.finish();
  const Document rows = json_of(file, "gcstats");
  CHECK(column(rows, "processName") == "First Second");
  CHECK(column(rows, "processId") == "40 40");
  CHECK(column(rows, "totalGCs") == "2 1");
  CHECK(column(json_of(file, "gcstats --process Second"), "totalGCs") == "1");
  CHECK(column(json_of(file, "gcstats --process 40"), "totalGCs") == "2 1");
  CHECK(column(json_of(file, "events --type GC/Start --pid 40"), "processId") == "40 40 40");
}

TEST_CASE("a system call belongs to the thread that its processor runs or that its stack names", "[etl]") {
  WindowsTrace trace;
  const auto call = [&](const At& at) {
    trace.kernel(at, kernel::system_call_enter, 2, Payload().u64(9), KernelHeader::perfinfo);
  };
  trace.thread(trace.at(0), kernel::thread_start, 40, 44);
  trace.switch_in(trace.at(1, 40, 44), 0);
  call(trace.at(2));
  const At elsewhere = trace.at(3, 50, 54, 1);
  call(elsewhere);
  trace.stack_piece(elsewhere, elsewhere, {0x10});
  trace.kernel(trace.at(4), kernel::ready_thread, 2, Payload().u32(54).u32(1), KernelHeader::perfinfo);
  const Buffer file = trace.finish();
  CHECK(owners_of(file, "PerfInfo/SysClEnter") == "40/44 50/54");
  CHECK(column(json_of(file, "events --type SysClEnter"), "threadId") == "44 54");
  const Document readied = json_of(file, "events --type ReadyThread").at(0);
  CHECK(readied["threadId"] == 44);
  CHECK(readied["payload"]["AwakenedThreadID"] == 54);
  CHECK(readied["payload"]["AdjustReason"] == "Unwait");
}

TEST_CASE("a stack key means its next definition", "[etl]") {
  WindowsTrace trace({.pointer_size = GENERATE(as<uint8_t>(), 4, 8)});
  const uint64_t in_kernel = trace.spec().pointer_size == 4 ? 0x80001000 : kernel_code;
  const auto sample = [&](double ms, uint64_t address, uint64_t key) {
    const At at = trace.at(ms, 40, 44);
    trace.bare_sample(at, address);
    if (address == in_kernel) trace.stack_key(at, at, key, true);
    trace.stack_key(at, at, key, false);
  };
  sample(1, 0x11, 7);
  trace.define_key(trace.at(2), 7, {0x11, 0x12});
  sample(2, 0x21, 7);  // at the tick of the definition, but after it
  sample(3, in_kernel, 7);
  sample(4, 0x31, 8);
  trace.define_key(trace.at(9000, 0, 0, 1), 7, {in_kernel, in_kernel + 1});
  trace.define_key(trace.at(9001, 0, 0, 1), 7, {0x21, 0x22});
  CHECK(sampled_stacks(trace.finish()) ==
        std::vector<Stack>{{0x11, 0x12}, {0x21, 0x22}, {in_kernel, in_kernel + 1, 0x21, 0x22}, {0x31}});
}

TEST_CASE("a key that comes long after its event means the definition after the key", "[etl]") {
  WindowsTrace trace;
  const At event = trace.at(1, 40, 44);
  trace.bare_sample(event, 0x21);
  trace.define_key(trace.at(100), 7, {0x11, 0x12});
  trace.define_key(trace.at(150), 8, {0x81, 0x82});
  trace.stack_key(trace.at(200), event, 7, false);
  trace.define_key(trace.at(250), 8, {0x91, 0x92});
  trace.define_key(trace.at(300), 7, {0x21, 0x22});
  trace.define_key(trace.at(400), 7, {0x31, 0x32});
  CHECK(sampled_stacks(trace.finish()) == std::vector<Stack>{{0x21, 0x22}});
}

TEST_CASE("a user half completes every waiting event of its thread however late it is", "[etl]") {
  const double delay_ms = GENERATE(1.0, 15.0, 14'000.0);
  WindowsTrace trace;
  const auto in_kernel = [&](double ms, uint32_t thread) {
    trace.sample(trace.at(ms, 40, thread), {kernel_code, kernel_code + 1});
  };
  in_kernel(1, 44);
  in_kernel(2, 48);
  in_kernel(10, 44);
  trace.stack_piece(trace.at(10 + delay_ms, 0, 0, 3), trace.at(10, 40, 44), {0x11, 0x12});
  in_kernel(20'000, 44);
  const Stack half{kernel_code, kernel_code + 1};
  const Stack whole{kernel_code, kernel_code + 1, 0x11, 0x12};
  CHECK(sampled_stacks(trace.finish()) == std::vector<Stack>{whole, half, whole, half});
}

TEST_CASE("a new thread does not complete the stacks of an earlier one with its id", "[etl]") {
  const double delay_ms = GENERATE(1.0, 500.0);
  WindowsTrace trace;
  trace.sample(trace.at(1, 40, 44), {kernel_code});
  trace.thread(trace.at(1 + delay_ms), kernel::thread_start, 40, 44);
  trace.sample(trace.at(2 + delay_ms, 40, 44), {0x11});
  CHECK(sampled_stacks(trace.finish()) == std::vector<Stack>{{kernel_code}, {0x11}});
}

TEST_CASE("a piece of a stack goes to the event with exactly its ticks", "[etl]") {
  WindowsTrace trace;
  const At first = trace.at(1, 40, 44);
  const At beside = trace.at(1, 40, 48, 1);
  trace.bare_sample(first, 0x10);
  trace.bare_sample(beside, 0x21);
  trace.stack_piece(trace.at(2), first, {0x11, 0x12});
  trace.stack_piece(trace.at(2), trace.at(1.5, 40, 48), {0x99});
  trace.stack_piece(trace.at(900), beside, {0x21, 0x22});
  trace.sample(trace.at(901, 40, 44), {kernel_code, 0x31});  // whole, as Windows 7 writes it
  CHECK(sampled_stacks(trace.finish()) ==
        std::vector<Stack>{{0x10, 0x11, 0x12}, {0x21, 0x22}, {kernel_code, 0x31}});
}

TEST_CASE("a stack that the runtime writes goes to the last runtime event of its thread", "[etl]") {
  WindowsTrace trace;
  const At at = trace.at(1, 40, 44);
  trace.method(at, 0x1000, "App", "Allocate");
  trace.method(at, 0x2000, "App", "Other");
  trace.allocation_tick(at, "Without", {});
  trace.runtime(at, 35, 0, Payload().u32(0).u16(0), {0x2008});  // Nobody asks for this one.
  trace.allocation_tick(trace.at(2, 40, 44), "With", {});
  trace.allocation_tick(trace.at(3, 40, 48), "Beside", {0x2008});
  trace.modern(trace.at(4, 40, 44, 1), {runtime_guid, 82}, Payload().u32(0).u32(1).u64(0x1008));
  const Document events = json_of(trace.finish(), "events --type AllocationTick --stacks");
  CHECK(events.at(0)["stack"].empty());
  CHECK_THAT(events.at(1)["stack"].dump(), has("App.Allocate"));
  CHECK_THAT(events.at(2)["stack"].dump(), has("App.Other"));
}

TEST_CASE("stacks in extended data may be narrow or come in two halves", "[etl]") {
  WindowsTrace trace;
  const Guid provider = Guid::of("01234567-89ab-cdef-0123-456789abcdef");
  trace.modern(trace.at(1, 40, 44), {.provider = provider, .extended = {{5, Payload().u64(0).u32(1).u32(2)}}},
               {});
  trace.modern(trace.at(2, 40, 44),
               {.provider = provider, .extended = {{6, Payload().u64(7).u64(kernel_code)}}}, {});
  trace.modern(trace.at(3, 40, 44), {.provider = provider, .extended = {{6, Payload().u64(7).u64(3)}}}, {});
  const ReadBack back = read_back(trace.finish());
  CHECK(back.events.at(1).stack == Stack{1, 2});
  CHECK(back.events.at(2).stack == Stack{kernel_code, 3});
}

TEST_CASE("the fields of kernel events are shown by name", "[etl]") {
  const Document process = json_of(etl_of_everything({.pointer_size = GENERATE(as<uint8_t>(), 4, 8)}),
                                   "events --type Process/Start")
                               .at(0);
  CHECK(process["payload"]["UserSID"] == "S-1-5-18");
  CHECK(process["payload"]["CommandLine"] == "App.exe --serve");

  CHECK(first_kernel_payload({Group::tcp, 10}, 2,
                             Payload().u32(40).u32(9).u32(0x0100007F).u32(0x0200000A).u16(0xBB01).u16(0x5000))
            .dump() ==
        R"({"PID":40,"size":9,"daddr":"127.0.0.1","saddr":"10.0.0.2","dport":443,"sport":80})");
  const Document six = first_kernel_payload(
      {Group::udp, 26}, 2, Payload().u64(40).zeros(15).u8(1).u16(0x80FE).zeros(10).u32(0x0A000100).u32(0));
  CHECK(six["daddr"] == "::1");
  CHECK(six["saddr"] == "fe80::1:a");
  const Document old_read = first_kernel_payload(
      kernel::file_read, 2, Payload().u64(5).u64(1).u64(44).u64(2).u64(3).u32(512).u32(0));
  CHECK(old_read["IoSize"] == 512);
  CHECK(old_read["FileKey"] == "0x3");
}

TEST_CASE("every kernel event in the table has a layout in every version", "[etl]") {
  size_t named = 0;
  for (const unsigned group : {0U, 1U, 2U, 3U, 4U, 5U, 6U, 8U, 11U, 15U, 20U, 24U, 256U, 257U, 258U}) {
    for (uint8_t opcode = 0; opcode < 80; ++opcode) {
      if (kernel::type_of({static_cast<Group>(group), opcode}, 5, 8).name.find("Opcode(") !=
          std::string::npos)
        continue;
      for (uint32_t version = 0; version < 5; ++version)
        CHECK_NOTHROW(kernel::type_of({static_cast<Group>(group), opcode}, version, 4));
      ++named;
    }
  }
  CHECK(named > 100);
}

TEST_CASE("stack walks and the lists of threads and files are no events", "[etl]") {
  const std::string names = column(json_of(etl_of_everything(), "events --list"), "eventName");
  CHECK_THAT(names, has("PerfInfo/Sample") && has("Image/Load") && has("FileIO/Read") &&
                        has("SysConfig/VolumeMapping"));
  CHECK_THAT(names, !has("Walk") && !has("Rundown"));
}

}  // namespace pvanalyze::test

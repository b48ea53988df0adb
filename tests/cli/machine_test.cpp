// The commands on a recording of a whole Windows machine.
#include "support/check.h"
#include "support/windows_trace.h"

namespace pvanalyze::test {
namespace {

// The busiest process is not .NET, the busiest .NET one is the recorder, and Quiet writes none of the
// runtime's events.
Buffer etl_of_a_machine() {
  WindowsTrace trace;
  const auto run_for = [&trace](uint32_t id, std::string_view name, int samples) {
    const auto at = [&](double ms) { return trace.at(ms, id, id + 4, static_cast<uint16_t>(id / 10)); };
    trace.process(at(0), kernel::process_start, id, name);
    trace.thread(at(0), kernel::thread_start, id, id + 4);
    for (int ms = 1; ms <= samples; ++ms) trace.bare_sample(at(ms), 0x1000);
    return at(100);
  };
  run_for(10, "Native.exe", 90);
  trace.blocking_gc(run_for(20, "PerfView.exe", 70), 1, 7);
  const At shop = run_for(30, "Shop.exe", 50);
  trace.blocking_gc(shop, 1, 600);
  trace.blocking_gc(trace.at(800, shop.process, shop.thread, shop.processor), 2, 100);
  trace.image(run_for(40, "Quiet.exe", 5), 0x9000, 0x1000, R"(C:\Windows\Microsoft.NET\clr.dll)");
  return trace.finish();
}

}  // namespace

TEST_CASE("summary lists a machine's processes and describes the busiest .NET program alone", "[cli][etl]") {
  const Buffer file = etl_of_a_machine();
  const Document summary = json_of(file, "summary");
  CHECK(column(summary["processes"], "name") == "Native PerfView Shop Quiet");
  CHECK(column(summary["processes"], "isDotNet") == "false true true true");
  CHECK(column(summary["processes"], "gcCount") == "null 1 2 null");
  CHECK(real(summary["processes"][0]["cpuMs"]) == 90);
  CHECK(summary["describedProcessId"] == 30);
  CHECK(real(summary["metrics"]["gc.count"]) == 2);
  CHECK(real(summary["metrics"]["cpu.time"]) == 50);
  CHECK_THAT(text(row_with(summary["findings"], "nextCommand", "gcstats")["nextCommand"]),
             has("--process 30"));
  CHECK_THAT(run(file, "summary").out,
             has("4 processes, 3 of them .NET") && has("summary TRACE --process 10"));
  CHECK_THAT(run(file, "summary --format html").out, has("Quiet (PID 40)"));
}

TEST_CASE("summary of a whole Linux machine describes its busy program, by its entry assembly", "[cli]") {
  CHECK(json_of("summary linux-mixed-net10")["describedProcessId"] == 40);
  CHECK_THAT(run("summary linux-mixed-net10").out, has("Shop (PID 40)"));
}

TEST_CASE("hints for an ETL file name the tools of Windows", "[cli][etl]") {
  for (const char* const line : {"contention", "cpustacks --activity x", "requests"})
    CHECK_THAT(run(etl_of_a_machine(), line).err, has("PerfView collect") && !has("dotnet-trace"));
}

TEST_CASE("summary of one chosen process has no table of the others", "[cli][etl]") {
  const Document summary = json_of(etl_of_a_machine(), "summary --process PerfView");
  CHECK(column(summary["processes"], "name") == "PerfView");
  CHECK(real(summary["metrics"]["gc.count"]) == 1);
  CHECK(!summary.contains("describedProcessId"));
}

TEST_CASE("CPU time and waits and frames come from the kernel's events", "[cli][etl]") {
  const Buffer file = etl_of_everything();
  const Document cpu = json_of(file, "cpustacks --process App --top 0");
  CHECK(real(cpu["totalCpuTimeMs"]) == 30);
  CHECK(real(row_with(cpu["items"], "name", "Program.Work")["exclusiveMs"]) == 20);
  CHECK(real(row_with(cpu["items"], "name", "ntoskrnl!?")["exclusiveMs"]) == 10);
  CHECK(column(json_of(file, "cpustacks --process Native")["items"], "name") == "Native!?");
  CHECK(real(row_with(json_of(file, "cpustacks --process App --stack-source waiting")["items"], "name",
                      "ntdll!?")["exclusiveMs"]) == 10);
}

}  // namespace pvanalyze::test

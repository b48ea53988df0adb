// `asm` of a trace.
#include "pvanalyze/schema/collector/code_events.h"
#include "pvanalyze/schema/collector/sampler_events.h"
#include "support/check.h"
#include "support/files.h"
#include "support/stored_events.h"

namespace pvanalyze::test {
namespace {

// Work.Hot has 300 samples on its second instruction, and then 100 on its call. Work.Cold has 4, and no code.
Buffer trace_with_machine_code(size_t stored_bytes = 0x100) {
  RuntimeTrace trace;
  const uint64_t hot = trace.method("App.Work", "Hot") - 1;
  const uint64_t cold = trace.method("App.Work", "Cold") - 1;
  const auto sample = [&trace](int ms, uint64_t address) {
    using collector::KernelSample;
    KernelSample event;
    event.interval_us = 1000;
    trace.event({std::string(KernelSample::stored_provider), KernelSample::id, KernelSample::version,
                 std::string(KernelSample::name)},
                ms, 1, Payload().raw(collector::payload_of(event)), {address});
  };
  for (int ms = 0; ms < 400; ++ms) sample(ms, hot + (ms < 300 ? 3 : 5));
  for (int ms = 400; ms < 404; ++ms) sample(ms, cold);
  store(trace, 10, collector::MachineCode{{}, hot, 0, "0fafc0ffc0ff1500100000"});  // imul, inc, call
  std::string padding;
  while (padding.size() / 2 + 11 < stored_bytes) padding += "cc";
  store(trace, 10, collector::MachineCode{{}, hot, 11, padding});
  store(trace, 10, collector::CallTarget{{}, hot, 5, cold});
  return trace.finish();
}

Result run_asm_on(const Buffer& trace, const std::string& options) {
  const Scratch folder;
  folder.put("t.nettrace", trace);
  return run("asm " + folder.quoted("t.nettrace") + " " + options);
}

}  // namespace

TEST_CASE("asm puts a trace's samples on their instructions, and names what is called", "[listings]") {
  const Buffer trace = trace_with_machine_code();
  const Document listing = run_asm_on(trace, "--method Work.Hot --format json").json()["listings"].at(0);
  CHECK(listing["samples"] == 400);
  CHECK(listing["percent"] == 99.01);
  const Document& instructions = listing["instructions"];
  CHECK(instructions[0]["text"] == "imul eax, eax");
  CHECK((instructions[0]["samples"] == 0 && instructions[1]["samples"] == 300 &&
         instructions[2]["percent"] == 25));
  CHECK_THAT(text(instructions[2]["target"]), has("App.Work.Cold"));
  CHECK_THAT(run_asm_on(trace, "").out, has("   75.0%  0003  inc eax\n"));
  CHECK_THAT(run_asm_on(trace, "--from 300").out, has("  100.0%  0005  call"));
}

TEST_CASE("asm says why a trace has no code for a method", "[listings]") {
  const Buffer trace = trace_with_machine_code();
  CHECK_THAT(run_asm_on(trace, "--method Cold").err,
             has("code with 4 samples is not listed") && has("has: Work.Hot"));
  CHECK_THAT(run_asm_on(trace, "--method Absent").err, has("no sample fell in 'Absent'"));
  CHECK(run_asm_on(trace_with_machine_code(0x80), "--method Hot").out.empty());
  CHECK_THAT(run_asm_on(real_trace("cpu-net10"), "").err, has("--sampler kernel"));
}

TEST_CASE("a hot method's finding leads to its machine code, if the trace has it", "[listings]") {
  CHECK_THAT(run(trace_with_machine_code(), "summary").out, has("pvanalyze asm TRACE --method 'Work.Hot("));
  CHECK_THAT(run(trace_with_machine_code(0x80), "summary").out, has("A hot method") && !has("pvanalyze asm"));
}

}  // namespace pvanalyze::test

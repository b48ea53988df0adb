// CPU time of real recordings, against what the kernel or the program itself measured.
#include <cmath>
#include <map>
#include <string>

#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

double inclusive_ms_of(const Document& profile, const std::string& method) {
  double sum_ms = 0;
  for (const Document& row : profile["items"]) {
    if (text(row["name"]).find(method + "(") != std::string::npos) sum_ms += real(row["inclusiveMs"]);
  }
  return sum_ms;
}

// Half the sum of the differences between the true and the reported shares of the workload's methods.
double misplaced_percent(const Document& profile, const Document& truth) {
  std::map<std::string, double> found_ms;
  double found_sum = 0;
  double true_sum = 0;
  for (const auto& method : truth["methods"].items()) {
    found_sum += found_ms[method.key()] = inclusive_ms_of(profile, "!Work." + method.key());
    true_sum += real(method.value()["cpuMs"]);
  }
  double differences = 0;
  for (const auto& [method, ms] : found_ms)
    differences += std::abs(ms / found_sum - real(truth["methods"][method]["cpuMs"]) / true_sum);
  return 50 * differences;
}

}  // namespace

// This recording stays for good: it has version 1 of the stored readings.
TEST_CASE("the kernel's readings give the true CPU time on an overloaded machine", "[cpustacks]") {
  const Document truth = truth_of("loaded-collect-net10");
  const Document profile = json_of("cpustacks loaded-collect-net10 --top 0");
  CHECK(profile["cpuBasis"] == "kernel");
  CHECK(real(profile["totalCpuTimeMs"]) == within_percent(real(truth["processCpuMs"]), 5));
  CHECK(misplaced_percent(profile, truth) < 8);

  double gc_ms = 0;
  for (const Document& thread : truth["threads"]) {
    if (thread["name"] == ".NET Server GC") gc_ms += real(thread["cpuMs"]);
  }
  CHECK(real(row_with(profile["items"], "name", "[.NET Server GC thread]")["exclusiveMs"]) ==
        within_percent(gc_ms, 5));
  CHECK_THAT(column(profile["items"], "name"),
             has("[sampler thread]") && has("[.NET Tiered Compilation thread]"));
}

TEST_CASE("the runtime's counter gives the true total on an overloaded machine", "[cpustacks]") {
  const Document profile = json_of("cpustacks loaded-net10 --top 0");
  CHECK(profile["cpuBasis"] == "counter");
  CHECK(real(profile["totalCpuTimeMs"]) == within_percent(real(truth_of("loaded-net10")["processCpuMs"]), 5));
  CHECK(inclusive_ms_of(profile, "Work.BlockInNative") < 100);
}

// A web service that used 1.9 s of CPU under load, most of it in Reports.Primes.
TEST_CASE("on an overloaded machine idle threads are no CPU time and the rest is an upper estimate",
          "[cpustacks]") {
  const Result result = run("cpustacks web-overloaded --format json");
  const Document profile = result.json();
  CHECK(real(profile["totalCpuTimeMs"]) > 1890);
  CHECK(real(profile["totalCpuTimeMs"]) < real(profile["traceDurationMs"]));
  CHECK_THAT(result.err, has("upper estimate"));
  CHECK(inclusive_ms_of(profile, "LowLevelSpinWaiter.Wait") == 0);
  CHECK_THAT(text(row_with(json_of("summary web-overloaded")["findings"], "code", "hotMethod")["evidence"]),
             has("Reports.Primes"));
}

TEST_CASE("a comparison says that its CPU times rest on different things", "[diff]") {
  const Result mixed = run("diff loaded-net10 loaded-collect-net10 --format json");
  CHECK(mixed.json()["cpuBasis"] == "counter");
  CHECK_THAT(mixed.err, has("not measured in the same way"));
  CHECK_THAT(run("diff cpu-net9 cpu-net10").err, !has("same way"));
}

TEST_CASE("the sampler alone comes near the true total on a quiet machine", "[cpustacks]") {
  for (const auto& [name, true_ms] :
       std::map<std::string, double>{{"waits-net8", 1763}, {"waits-net10", 1692}}) {
    CHECK(real(json_of("cpustacks " + name)["totalCpuTimeMs"]) == within_percent(true_ms, 15));
  }
}

// Three of its threads only sleep. Heavy ran for 600 ms, on a share of a core.
TEST_CASE("the waits of .NET 11 are no CPU time", "[cpustacks]") {
  const Document profile = json_of("cpustacks net11 --top 0");
  CHECK_THAT(text(profile["items"][0]["name"]), has("Program.Heavy"));
  CHECK_THAT(column(profile["items"], "name"), !has("ThreadWaitInfo.Wait"));
}

// The program measured 377 ms in 30 handlers that were 100 ms apart, and 607 ms in one job.
TEST_CASE("the time in which Mono was idle is not the next method's", "[cpustacks]") {
  const Document profile = json_of("cpustacks mono-clicks --top 0");
  CHECK(inclusive_ms_of(profile, "Program.OnClick") == within_percent(377, 20));
  CHECK(inclusive_ms_of(profile, "Program.Report") == within_percent(607, 5));
}

// The program printed 960 ms for the process, 496 for its GCs and 125 for Compute.
TEST_CASE("a recording by the kernel's sampler, in the second version of the events, still opens", "[cpu]") {
  const Document profile = json_of("cpustacks biased-collect-net10 --strict --top 0 --group-by line");
  CHECK(profile["sampler"] == "kernel");
  CHECK(real(profile["totalCpuTimeMs"]) == about(960, 10));
  CHECK(real(row_with(profile["items"], "name", "[GC]")["inclusiveMs"]) == about(496, 25));
  const Document spin = row_with(profile["items"], "name", "!Work.Spin(");
  CHECK(real(spin["exclusiveMs"]) == about(125, 12));
  CHECK(spin["line"] == 35);
  CHECK_THAT(run("cpustacks biased-collect-net10 --format folded").out, has("Work.Allocate();[GC] "));
}

// The program printed 720 ms for the process, 444 for its GCs and 126 for Compute.
TEST_CASE("the kernel's samples of a NativeAOT program tell its own code from the runtime's", "[cpu]") {
  const Document profile = json_of("cpustacks biased-aot --strict --top 0");
  CHECK(real(profile["totalCpuTimeMs"]) == about(720, 10));
  CHECK(real(row_with(profile["items"], "name", "[GC]")["inclusiveMs"]) == about(444, 25));
  CHECK(real(row_with(profile["items"], "name", "Work__Compute")["inclusiveMs"]) == about(126, 12));
  const Result own = run("cpustacks biased-aot --app --format folded");
  CHECK_THAT(own.out, has("Work__Allocate") && !has("Rhp") && !has("gc_heap") && !has("+0x"));
  CHECK_THAT(own.err, !has("offset"));
}

}  // namespace pvanalyze::test

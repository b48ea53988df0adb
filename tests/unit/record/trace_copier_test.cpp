#include "pvanalyze/record/trace_copier.h"

#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

struct CopierRig {
  Buffer file;
  record::TraceCopier copier{{{"Mine", 3, 4, "a=b"}}, [this](std::string_view bytes) {
                               file.insert(file.end(), bytes.begin(), bytes.end());
                             }};

  void read_at(double ms) {
    const auto ns = static_cast<uint64_t>(ms * 1e6);
    copier.add({TraceSpec().start_ticks + static_cast<int64_t>(ns), ns, 1, {{7, ns, 0, "0"}}});
  }
};

}  // namespace

TEST_CASE("the copy does not depend on how the stream is cut up", "[live]") {
  const Buffer stream = real_trace("gc-net10");
  CopierRig whole;
  whole.copier.take(stream);
  CHECK(whole.copier.state() == record::TraceCopier::State::complete);
  CHECK(run(whole.file, "gcstats --timeline --strict").out == run(stream, "gcstats --timeline").out);
  CopierRig pieces;
  for (size_t at = 0, size = 1; at < stream.size(); at += size, size = size % 97 + 1)
    pieces.copier.take(Bytes(stream).subspan(at, std::min(size, stream.size() - at)));
  CHECK(pieces.file == whole.file);
}

TEST_CASE("readings go among the runtime's events in time order, and none counts as lost", "[live]") {
  TraceBuilder builder;
  const TypeId ping = builder.define({.provider = "App", .name = "Ping"});
  for (const double ms : {30, 50}) {
    builder.add({.type = ping, .ms = ms, .sorted = true});
    builder.sequence_point();
  }
  CopierRig rig;
  for (const double ms : {20, 40, 60}) rig.read_at(ms);
  rig.copier.take(builder.finish());
  const Result result = run(rig.file, "events --format json --strict");
  CHECK(result.code == 0);
  CHECK(column(result.json(), "eventName") ==
        "ProviderEnabled ProcessCpu ThreadCpu Ping ProcessCpu ThreadCpu Ping");
}

TEST_CASE("readings do not pile up while the runtime is quiet", "[live]") {
  const Buffer stream = TraceBuilder().finish();
  CopierRig rig;
  rig.read_at(0);
  rig.copier.take(Bytes(stream).first(stream.size() - 1));
  for (int ms = 20; ms <= 10'000; ms += 20) rig.read_at(ms);
  CHECK(real(json_of(rig.file, "info")["durationMs"]) >= 8000);
}

TEST_CASE("readings from another clock than the trace's are left out", "[live]") {
  CopierRig rig;
  rig.read_at(3'600'000);
  rig.copier.take(trace_of_everything());
  CHECK_FALSE(rig.copier.has_readings());
  CHECK_THAT(run(rig.file, "events --list").out, has("ProviderEnabled") && !has("ProcessCpu"));
}

TEST_CASE("a recording that collect made in the first version of its events still opens", "[live]") {
  const Result result = run("events loaded-collect-net10 --list --strict");
  CHECK(result.code == 0);
  for (const char* const name : {"ProviderEnabled", "ProcessCpu", "ThreadCpu", "ThreadName"})
    CHECK_THAT(result.out, has(std::string(name) + "\n"));
}

}  // namespace pvanalyze::test

#include "pvanalyze/record/trace_copier.h"

#include "pvanalyze/schema/clr/code_events.h"
#include "support/check.h"
#include "support/copier_rig.h"
#include "support/files.h"
#include "support/runtime_trace.h"

namespace pvanalyze::test {
namespace {

class ClockProbe final : public record::Probe {
 public:
  Milliseconds poll(record::Instant now, record::AddedEvents& events) override {
    events.add(now, collector::ProcessCpu{});
    return Milliseconds(20);
  }
};

void open_clock_probe(record::ProbeSetup& setup) {
  setup.probes.push_back(std::make_unique<ClockProbe>());
}

Buffer pings_at(std::initializer_list<double> times_ms, uint32_t lost = 0) {
  TraceBuilder builder;
  const TypeId ping = builder.define({.provider = "App", .name = "Ping"});
  for (const double ms : times_ms) {
    builder.add({.type = ping, .ms = ms, .lost_before = lost, .sorted = true});
    builder.sequence_point();
  }
  return builder.finish();
}

}  // namespace

TEST_CASE("the copy does not depend on how the stream is cut up", "[record]") {
  const Buffer stream = real_trace("gc-net10");
  CopierRig whole;
  whole.take(stream);
  CHECK(whole.copier.state() == record::TraceCopier::State::complete);
  CHECK(run(whole.finish(), "gcstats --timeline --strict").out == run(stream, "gcstats --timeline").out);
  CopierRig pieces;
  for (size_t at = 0, size = 1; at < stream.size(); at += size, size = size % 97 + 1)
    pieces.take(Bytes(stream).subspan(at, std::min(size, stream.size() - at)));
  CHECK(pieces.finish() == whole.file);
}

TEST_CASE("readings go among the runtime's events in time order, and none counts as lost", "[record]") {
  CopierRig rig({open_clock_probe});
  for (const double ms : {20, 25, 40, 60}) rig.poll_at(ms);
  rig.take(pings_at({30, 50}));
  const Result result = run(rig.finish(), "events --format json --strict");
  CHECK(result.code == 0);
  CHECK(column(result.json(), "eventName") == "ProviderEnabled ProcessCpu Ping ProcessCpu Ping ProcessCpu");
  CHECK(rig.copier.lost_events() == 0);
}

TEST_CASE("probes end at the rundown, which those that follow the runtime still hear", "[record]") {
  struct Listener final : record::Probe {
    Milliseconds poll(record::Instant now, record::AddedEvents& events) override {
      events.add(now, collector::ProcessCpu{});
      return Milliseconds(1);
    }
    void stop(record::Instant /*now*/, record::AddedEvents& /*events*/) override {}
    void subscribe(Dispatcher& events) override {
      events.on<clr::MethodListed>([this](const Event&, const clr::MethodListed&) { ++*methods; });
    }
    std::shared_ptr<int> methods;
  };
  const auto methods = std::make_shared<int>();
  CopierRig rig({[&methods](record::ProbeSetup& setup) {
    auto listener = std::make_unique<Listener>();
    listener->methods = methods;
    setup.probes.push_back(std::move(listener));
  }});
  RuntimeTrace runtime;
  runtime.blocking_gc(1, 0, 50, 51);
  runtime.method("App.Program", "Main");
  for (const double ms : {20, 60'000}) rig.poll_at(ms);
  rig.take(runtime.finish());
  CHECK(*methods == 1);
  CHECK(methods.use_count() == 2);
  CHECK(json_of(rig.finish(), "events --type ProcessCpu").size() == 1);
}

TEST_CASE("the copier counts the events that the runtime lost", "[record]") {
  CopierRig rig;
  rig.take(pings_at({30, 50}, 4));
  CHECK(rig.copier.lost_events() == 8);
}

TEST_CASE("readings do not pile up while the runtime is quiet", "[record]") {
  const Buffer stream = TraceBuilder().finish();
  CopierRig rig({open_clock_probe});
  rig.take(Bytes(stream).first(stream.size() - 1));
  for (int ms = 20; ms <= 10'000; ms += 20) rig.poll_at(ms);
  CHECK(real(json_of(rig.file, "info")["durationMs"]) >= 9000);
}

TEST_CASE("if the trace has another clock, readings count from the arrival of its header", "[record]") {
  CopierRig rig({open_clock_probe});
  rig.take(TraceBuilder({.start_ticks = 36'000'000'000, .ticks_per_second = 10'000'000}).finish());
  rig.poll_at(250);
  CHECK(real(json_of(rig.finish(), "info")["durationMs"]) == 250);
}

TEST_CASE("an event can be added after the runtime has ended its stream", "[record]") {
  CopierRig rig;
  rig.take(pings_at({30}));
  rig.copier.flush();
  rig.copier.added().add(CopierRig::at(90), collector::ThreadName{{}, 1, "late"});
  const Result result = run(rig.finish(), "events --format json --strict");
  CHECK(result.code == 0);
  CHECK(column(result.json(), "eventName") == "ProviderEnabled Ping ThreadName");
}

TEST_CASE("a recording that collect made in the first version of its events still opens", "[live]") {
  const Result result = run("events loaded-collect-net10 --list --strict");
  CHECK(result.code == 0);
  for (const char* const name : {"ProviderEnabled", "ProcessCpu", "ThreadCpu", "ThreadName"})
    CHECK_THAT(result.out, has(std::string(name) + "\n"));
}

}  // namespace pvanalyze::test

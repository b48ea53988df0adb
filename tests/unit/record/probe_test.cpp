// A whole new probe, to show that one needs nothing but itself and a row.
#include "support/check.h"
#include "support/copier_rig.h"
#include "support/runtime_trace.h"

namespace pvanalyze::test {
namespace {

// Finds thread 7 in the first stack three times out of four, and else in the second.
class ScriptedSampler final : public record::Probe {
 public:
  ScriptedSampler(Stack usual, Stack rare) : usual_(std::move(usual)), rare_(std::move(rare)) {}

  Milliseconds poll(record::Instant now, record::AddedEvents& events) override {
    constexpr uint8_t in_managed_code = 2;
    events.add(now, {metadata_id, definition}, {in_managed_code, 0, 0, 0},
               {7, ++count_ % 4 == 0 ? rare_ : usual_});
    return Milliseconds(1);
  }

  void stop(record::Instant /*now*/, record::AddedEvents& /*events*/) override {}

 private:
  static constexpr uint32_t metadata_id = 2'000'000;

  static Buffer definition() {
    return v4_definition(metadata_id, {.provider = "Microsoft-DotNETCore-SampleProfiler", .id = 0}).bytes();
  }

  Stack usual_;
  Stack rare_;
  int count_ = 0;
};

}  // namespace

TEST_CASE("a probe's stacks show in cpustacks", "[record]") {
  RuntimeTrace runtime;
  const uint64_t main = runtime.method("App.Program", "Main");
  const uint64_t parse = runtime.method("App.Program", "Parse");
  const uint64_t print = runtime.method("App.Program", "Print");
  runtime.blocking_gc(1, 0, 500, 501);
  CopierRig rig({[&](record::ProbeSetup& setup) {
    setup.probes.push_back(std::make_unique<ScriptedSampler>(Stack{parse, main}, Stack{print, main}));
  }});
  for (int ms = 1; ms <= 400; ++ms) rig.poll_at(ms);
  rig.take(runtime.finish());

  const Result result = run(rig.finish(), "cpustacks --format folded --strict");
  CHECK(result.code == 0);
  CHECK_THAT(result.out,
             has("Main();App!App.Program.Parse() 300000") && has("Main();App!App.Program.Print() 100000"));
}

}  // namespace pvanalyze::test

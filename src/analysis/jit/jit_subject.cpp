#include "pvanalyze/analysis/jit/jit_subject.h"

namespace pvanalyze {
namespace {

std::optional<double> compilation_count(const Survey& survey) {
  const uint64_t count = survey.part<JitPart>().totals.count;
  return count > 0 ? std::optional(static_cast<double>(count)) : std::nullopt;
}

class JitLane final : public LaneAnalyzer {
 public:
  explicit JitLane(LaneInputs& inputs) : buckets_(inputs.buckets), jit_(inputs.events) {}

  std::vector<LaneBucket> finish(const PassReport& /*report*/) override {
    std::vector<JitTotals> sums(buckets_.count);
    for (const JitLog* const log : jit_.logs()) {
      for (const Compilation& compilation : log->compilations)
        sums[buckets_.of(compilation.start_ms)] += compilation.totals;
    }
    std::vector<LaneBucket> buckets;
    buckets.reserve(sums.size());
    for (const JitTotals& sum : sums) {
      buckets.push_back({.height = sum.time_ms,
                         .has_events = sum.count > 0,
                         .members = {{"methodCount", sum.count}, {"totalMs", sum.time_ms}}});
    }
    return buckets;
  }

 private:
  Buckets buckets_;
  JitAnalyzer jit_;
};

}  // namespace

constinit const Topic topics::jit{"JIT",
                                  "JIT event",
                                  "Microsoft-Windows-DotNETRuntime:0x1018:5",
                                  "To see start-up, replace -p PID by a final -- dotnet App.dll.",
                                  is_any_of<clr::JittingStarted, clr::JittingEnded>,
                                  perfview_runtime_events,
                                  "",
                                  RuntimeFeature::jit};

void JitPart::finish(const Survey& /*survey*/) {
  for (const JitLog* const log : jit.logs()) totals += log->totals;
}

void JitPart::add_to_digest(const Survey& /*survey*/, Digest& digest) const {
  if (totals.count == 0) return;
  digest.figures.push_back(
      {"JIT Time", fixed(totals.measured_ms(), 1, " ms"), counted(totals.count, "compilation")});
}

Subject jit_subject() {
  return {.topic = &topics::jit,
          .commands = {"jitstats"},
          .profiles = {"default"},
          .join = join_survey<JitPart>,
          .metrics = {{"jit.count", "methods compiled", Unit::count, true, compilation_count},
                      {"jit.time", "time spent compiling", Unit::milliseconds, true,
                       [](const Survey& s) { return s.part<JitPart>().totals.measured_ms(); }}},
          .lane = Lane{.name = "jit", .make = make_lane<JitLane>, .title = "JIT ms", .decimals = 1},
          .signs = {{runtime_switch(0x10, 5)}}};
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/locks/locks_subject.h"

#include "pvanalyze/schema/clr/thread_events.h"

namespace pvanalyze {
namespace {

class LockWaitStacks final : public StackAnalyzer {
 public:
  LockWaitStacks(Dispatcher& events, const TraceHeader& header, const StackRequest& request)
      : StackAnalyzer(events, request),
        contention_(events, sites()),
        samples_(events, sites(), header, {}, SampleDetail::times_if_few) {}

 private:
  void weigh(Stacks& stacks) override {
    contention_.finish(stacks.trace_duration_ms, last_stays(samples_, sites()));
    add(contention_.weights(), stacks);
  }

  Contention contention_;
  CpuSamples samples_;
};

}  // namespace

constinit const Topic topics::contention{"contention",
                                         "lock wait",
                                         "Microsoft-Windows-DotNETRuntime:0x4018:4",
                                         "",
                                         is_any_of<clr::ContentionStart>,
                                         perfview_runtime_events};

void LocksPart::finish(const Survey& survey) {
  stays = last_stays(cpu.samples, sites);
  contention.finish(survey.pass().duration_ms, stays);
  if (contention.totals().count == 0) return;
  wait_sites = build_profile(sites, contention.weights(), Unit::milliseconds, RuntimeFrames::lock_taking);
}

void LocksPart::add_to_digest(const Survey& /*survey*/, Digest& digest) const {
  if (!wait_sites) return;
  const Weight& waits = wait_sites->total();
  digest.figures.push_back({"Lock Waits", fixed(waits.amount, 1, " ms"), counted(waits.samples, "wait")});
}

void LocksPart::add_to_page(const Survey& /*survey*/, std::vector<PageSection>& sections) const {
  if (wait_sites) sections.push_back({.title = "Where it waited for locks", .flame_graph = &*wait_sites});
}

Subject locks_subject() {
  return {.topic = &topics::contention,
          .commands = {"contention"},
          .profiles = {"default", "requests"},
          .join = join_survey<LocksPart>,
          .metrics = {{"contention.count", "waits for a lock", Unit::count, true,
                       [](const Survey& s) { return samples_in(s.part<LocksPart>().wait_sites); }},
                      {"contention.time", "time waited for locks", Unit::milliseconds, true,
                       [](const Survey& s) { return amount_in(s.part<LocksPart>().wait_sites); }}},
          .stack_sources = {{"contention", "Contention", "Lock Wait Time", Unit::milliseconds,
                             &topics::contention, make_stack_analyzer<LockWaitStacks>,
                             RuntimeFrames::lock_taking}},
          .signs = {{runtime_switch(0x4000, 4)}, is_any_of<clr::LockCreated>}};
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/cpu/cpu_subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/cpu/sample_stacks.h"
#include "pvanalyze/profile/flat_views.h"
#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/schema/kernel/thread_events.h"

namespace pvanalyze {
namespace {

bool is_cpu_sample(const EventType& type, const clr::Description& /*description*/) {
  return clr::ThreadSample::matches(type) || clr::is_machine_cpu_sample(type) ||
         kernel::Sample::matches(type);
}

Trait basis_trait(std::optional<CpuBasis> basis) {
  if (!basis) return {"cpuBasis", "CPU Basis", std::nullopt};
  return {"cpuBasis", "CPU Basis", std::string(name_of(*basis)), std::string(description_of(*basis))};
}

Trait sampler_trait(std::optional<CpuBasis> basis) {
  return {"sampler", "Sampler", basis ? std::optional<std::string>(sampler_of(*basis)) : std::nullopt};
}

NamedAmounts running_by_method(const Survey& survey) {
  const std::optional<Profile>& running = survey.part<CpuPart>().running;
  NamedAmounts amounts;
  if (!running) return amounts;
  for (const FrameTotals& row : top_frames(*running, Ranking::exclusive))
    amounts.emplace_back(running->frame(row.frame).name, row.exclusive.amount);
  return amounts;
}

class CpuLane final : public LaneAnalyzer {
 public:
  explicit CpuLane(LaneInputs& inputs)
      : count_(inputs.buckets.count),
        sites_(inputs.sites()),
        samples_(inputs.events, sites_, inputs.header, inputs.buckets, SampleDetail::cpu_stacks) {}

  std::vector<LaneBucket> finish(const PassReport& /*report*/) override {
    ProfileBuilder builder(sites_.code(), Unit::milliseconds);
    samples_.add_to(builder, ThreadStates::running);
    const Profile& profile = builder.profile();
    std::vector<Weight> running(count_);
    std::vector<OrderedMap<FrameId, double>> methods(count_);
    std::vector<std::optional<FrameId>> leaves;  // by site
    samples_.replay([&](const CpuSamples::Stretch& stretch) {
      const SampleGroup& samples = stretch.samples;
      if (!is_among(samples, ThreadStates::running)) return;
      const size_t site = index_of(samples.origin.site);
      if (leaves.size() <= site) leaves.resize(site + 1);
      if (!leaves[site])
        leaves[site] = profile.frames(builder.path_of(sites_, samples.origin).value()).back();
      running[stretch.bucket] += weight_of(samples, ThreadStates::running);
      methods[stretch.bucket][*leaves[site]] += samples.cpu_ms;
    });

    std::vector<LaneBucket> buckets;
    for (size_t index = 0; index < count_; ++index) {
      const auto top = std::max_element(methods[index].begin(), methods[index].end(),
                                        [](const auto& a, const auto& b) { return a.second < b.second; });
      std::optional<FrameName> method;
      if (top != methods[index].end()) method = profile.frame(top->first).name;
      const Weight& weight = running[index];
      buckets.push_back({.height = weight.amount,
                         .members = {{"sampleCount", weight.samples},
                                     {"topMethod", method ? std::optional(method->full()) : std::nullopt},
                                     {"cpuMs", weight.amount}},
                         .method = method});
    }
    return buckets;
  }

  std::vector<Trait> traits() override {
    return {basis_trait(samples_.basis()), sampler_trait(samples_.basis())};
  }

 private:
  size_t count_;
  CallSites& sites_;
  CpuSamples samples_;
};

class CpuTally final : public ProcessTally {
 public:
  CpuTally(Dispatcher& events, const TraceHeader& header)
      : sites_(events), samples_(events, sites_, header, {}, SampleDetail::totals) {}

  ProcessShare share_of(ProcessId process) override {
    const std::optional<double> cpu_ms = samples_.running_ms(process);
    return {{cpu_ms}, "CPU " + fixed(cpu_ms, 1, " ms")};
  }

 private:
  CallSites sites_;
  CpuSamples samples_;
};

}  // namespace

constinit const Topic topics::cpu{
    "CPU samples",
    "CPU sample",
    "Microsoft-DotNETCore-SampleProfiler:0:5,Microsoft-Windows-DotNETRuntime:0x4018:5",
    "",
    is_cpu_sample,
    "PerfView collect /KernelEvents=Default"};

CpuPart::CpuPart(Survey& survey)
    : sites(survey.sites()),
      samples(survey.events(), sites, survey.header(), {}, SampleDetail::times_if_few) {}

void CpuPart::finish(const Survey& /*survey*/) {
  basis = samples.basis();
  if (!basis) return;
  running = samples.profile(ThreadStates::running);
  if (samples.measures_waiting()) waiting_ms = samples.total(ThreadStates::waiting).amount;
  is_overloaded = samples.is_overloaded();
}

void CpuPart::add_to_digest(const Survey& /*survey*/, Digest& digest) const {
  digest.traits.push_back(basis_trait(basis));
  digest.traits.push_back(sampler_trait(basis));
  if (!running) return;
  digest.figures.push_back({"CPU Time", fixed(running->total().amount, 1, " ms"),
                            waiting_ms ? fixed(waiting_ms, 1, " ms waiting") : "waiting not measured"});
}

void CpuPart::add_to_page(const Survey& /*survey*/, std::vector<PageSection>& sections) const {
  if (running) sections.push_back({.title = "Where it ran", .flame_graph = &*running});
}

Subject cpu_subject() {
  return {.topic = &topics::cpu,
          .commands = {"cpustacks", "calltree"},
          .profiles = {"default", "cpu", "requests"},
          .join = join_survey<CpuPart>,
          .metrics = {{"cpu.time", "CPU time, as `cpustacks` gives it", Unit::milliseconds, true,
                       [](const Survey& s) { return amount_in(s.part<CpuPart>().running); }}},
          .breakdowns = {{"methods", "Method, by its own CPU time", Unit::milliseconds, running_by_method}},
          .lane = Lane{.name = "cpu",
                       .make = make_lane<CpuLane>,
                       .title = "CPU ms",
                       .decimals = 1,
                       .is_default = true,
                       .method_title = "Top method"},
          .stack_sources = sample_stack_sources(topics::cpu),
          .process_columns =
              ProcessColumns{{{"cpuMs", "CPU ms", Unit::milliseconds}}, make_tally<CpuTally>, true}};
}

}  // namespace pvanalyze

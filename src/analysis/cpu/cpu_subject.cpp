#include "pvanalyze/analysis/cpu/cpu_subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/profile/flat_views.h"
#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/schema/kernel/thread_events.h"
#include "pvanalyze/symbols/frame.h"

namespace pvanalyze {
namespace {

constexpr Threshold hot_method_threshold{200, 25};  // ms, and percent of the running time

bool is_cpu_sample(const EventType& type, const clr::Description& /*description*/) {
  return clr::ThreadSample::matches(type) || clr::is_machine_cpu_sample(type) ||
         kernel::Sample::matches(type);
}

// Not a thread's row, and not all the unnamed code of a module.
bool names_a_method(const FrameName& name) {
  return name.kind() == FrameName::Kind::method || name.kind() == FrameName::Kind::symbol;
}

// `calltree` takes the heaviest frame that has the text, so the start of a long name is enough.
std::string search_text_of(const FrameName& name) {
  constexpr size_t longest_search_text = 100;
  const std::string_view parameters = name.parameters().size() > evidence_name_room ? "(" : name.parameters();
  return std::string(
      first_units(fmt::format("{}{}", name.qualified_method(), parameters), longest_search_text));
}

void find_hot_method(const Profile& running, bool is_overloaded, std::vector<Finding>& findings) {
  const auto percent = [&running](const FrameTotals& row) {
    return percent_of(row.exclusive.amount, running.total().amount);
  };
  std::vector<FrameTotals> rows = top_frames(running, Ranking::exclusive);
  std::erase_if(rows, [&](const FrameTotals& row) {
    return !hot_method_threshold.is_reached(row.exclusive.amount, percent(row)) ||
           !names_a_method(running.frame(row.frame).name);
  });
  if (rows.empty()) return;
  // Under overload threads lose their cores in the framework's system calls, which then look hot.
  const auto own = std::find_if(rows.begin(), rows.end(), [&running](const FrameTotals& row) {
    return running.frame(row.frame).is_application;
  });
  const FrameTotals& hot = is_overloaded && own != rows.end() ? *own : rows.front();
  const std::string search_text = search_text_of(running.frame(hot.frame).name);
  findings.push_back(
      {"hotMethod", "A hot method",
       fmt::format("{} ran for {:.1f} ms, {:.1f}% of the CPU time{}.", leaf_in_evidence(running, hot),
                   hot.exclusive.amount, percent(hot), is_overloaded ? ", by a rough estimate" : ""),
       NextStep{"calltree", "--caller-callee " + shell_quoted(search_text)}, hot.exclusive.amount});
}

Trait basis_trait(std::optional<CpuBasis> basis) {
  if (!basis) return {"cpuBasis", "CPU Basis", std::nullopt};
  return {"cpuBasis", "CPU Basis", std::string(name_of(*basis)), std::string(description_of(*basis))};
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
    samples_.note_doubts_of_total();
    samples_.note_doubts_of_methods(ThreadStates::running);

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

  std::vector<Trait> traits() override { return {basis_trait(samples_.basis())}; }

 private:
  size_t count_;
  CallSites& sites_;
  CpuSamples samples_;
};

}  // namespace

constinit const Topic topics::cpu{
    "CPU samples", "CPU sample",
    "Microsoft-DotNETCore-SampleProfiler:0:5,Microsoft-Windows-DotNETRuntime:0x4018:5,"
    "System.Runtime:0:4:EventCounterIntervalSec=1",
    "", is_cpu_sample};

CpuPart::CpuPart(Survey& survey)
    : sites(survey.sites()),
      samples(survey.events(), sites, survey.header(), {}, SampleDetail::times_if_few) {}

void CpuPart::finish(const Survey& /*survey*/) {
  basis = samples.basis();
  if (!basis) return;
  running = samples.profile(ThreadStates::running);
  if (samples.measures_waiting()) waiting_ms = samples.total(ThreadStates::waiting).amount;
  is_overloaded = samples.is_overloaded();
  samples.note_doubts_of_total();
  samples.note_doubts_of_methods(ThreadStates::running);
}

void CpuPart::add_to_digest(const Survey& /*survey*/, Digest& digest) const {
  digest.traits.push_back(basis_trait(basis));
  if (!running) return;
  digest.figures.push_back({"CPU Time", fixed(running->total().amount, 1, " ms"),
                            waiting_ms ? fixed(waiting_ms, 1, " ms waiting") : "waiting not measured"});
  find_hot_method(*running, is_overloaded, digest.findings);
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
                       .method_title = "Top method"}};
}

}  // namespace pvanalyze

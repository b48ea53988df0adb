#include "pvanalyze/analysis/memory/allocations_subject.h"

#include <fmt/format.h>

#include "pvanalyze/analysis/memory/allocation_notes.h"
#include "pvanalyze/schema/finished/gc.h"

namespace pvanalyze {
namespace {

NamedAmounts allocated_by_type(const Survey& survey) {
  NamedAmounts amounts;
  for (const AllocationRow& row : survey.part<AllocationsPart>().types)
    amounts.emplace_back(FrameName::of_type(row.name), row.totals.bytes);
  return amounts;
}

class AllocationsLane final : public LaneAnalyzer {
 public:
  explicit AllocationsLane(LaneInputs& inputs)
      : count_(inputs.buckets.count), allocations_(inputs.events, nullptr, inputs.buckets) {}

  std::vector<LaneBucket> finish(const PassReport& /*report*/) override {
    std::vector<AllocationTotals> sums(count_);
    for (const AllocationGroup& group : allocations_.groups()) sums[group.bucket] += group.totals;
    std::vector<LaneBucket> buckets;
    buckets.reserve(sums.size());
    for (const AllocationTotals& sum : sums) {
      buckets.push_back({.height = sum.bytes / bytes_per_mb,
                         .members = {{"count", sum.samples}, {"totalBytes", sum.bytes, 0}}});
    }
    return buckets;
  }

 private:
  size_t count_;
  Allocations allocations_;
};

class AllocationStacks final : public StackAnalyzer {
 public:
  AllocationStacks(Dispatcher& events, const TraceHeader& /*header*/, const StackRequest& request)
      : StackAnalyzer(events, request), allocations_(events, &sites()) {}

 private:
  void weigh(Stacks& stacks) override {
    std::vector<AllocationRow> rows = rank_allocations(allocations_.groups(), TypeGrouping::type);
    std::erase_if(rows, [&](const AllocationRow& row) {
      const bool is_wanted = type_name_contains(row.name, request().type);
      if (!is_wanted) stacks.unfiltered_amount += row.totals.bytes;
      return !is_wanted;
    });
    note_old_ticks(rows, remarks());
    add(origins_of(rows), stacks);
  }

  Allocations allocations_;
};

}  // namespace

constinit const Topic topics::allocations{"allocations",
                                          "allocation event",
                                          "Microsoft-Windows-DotNETRuntime:0x1:5",
                                          "On .NET 10 and later, 0x80000000001:4 costs less and has no bias.",
                                          is_any_of<clr::AllocationTick, clr::AllocationSampled,
                                                    clr::SampledObjectAllocation, finished::AllocationTick>,
                                          perfview_runtime_events,
                                          "",
                                          RuntimeFeature::allocation_events};

void AllocationsPart::finish(const Survey& survey) {
  const std::vector<AllocationGroup> groups = allocations.groups();
  types = rank_allocations(groups, TypeGrouping::type);
  std::optional<double> sampled_bytes;
  for (const AllocationGroup& group : groups) {
    sampled_bytes = sampled_bytes.value_or(0) + group.totals.bytes;
    if (group.totals.large_bytes > 0) large_objects.push_back({group.origin, {group.totals.large_bytes, 1}});
  }
  // A heap snapshot has some of these events, and leaves the names out on purpose.
  const bool is_whole_recording = survey.coverage().knows_providers() && !survey.pass().damage.truncated;
  if (!groups.empty() && (!is_whole_recording || sites.code().can_name(groups.front().origin.thread.process)))
    allocation_sites = build_profile(sites, origins_of(types), Unit::bytes);
  for (const GcSummary& summary : gc.summaries) {
    if (summary.allocated) allocated = allocated.value_or(0) + *summary.allocated;
  }
  if (!allocated) allocated = sampled_bytes;
}

void AllocationsPart::add_to_digest(const Survey& survey, Digest& digest) const {
  if (allocated) {
    digest.figures.push_back(
        {"Allocated", decimal_size(*allocated), decimal_size(survey.per_second(*allocated)) + " a second"});
  }
}

void AllocationsPart::add_to_page(const Survey& /*survey*/, std::vector<PageSection>& sections) const {
  if (allocation_sites)
    sections.push_back({.title = "Where it allocated", .flame_graph = &*allocation_sites});
}

Subject allocations_subject() {
  return {
      .topic = &topics::allocations,
      .commands = {"alloc"},
      .profiles = {"default", "gc-verbose", "requests"},
      .join = join_survey<AllocationsPart>,
      .metrics = {{"alloc.bytes", "bytes allocated", Unit::bytes, true,
                   [](const Survey& s) { return s.part<AllocationsPart>().allocated; }}},
      .breakdowns = {{"allocatedTypes", "Type, by bytes allocated", Unit::bytes, allocated_by_type}},
      .lane = Lane{.name = "alloc", .make = make_lane<AllocationsLane>, .title = "Alloc MB", .decimals = 1},
      .stack_sources = {{.name = "alloc",
                         .title = "Allocation",
                         .measure = "Allocated Bytes",
                         .unit = Unit::bytes,
                         .topic = &topics::allocations,
                         .make = make_stack_analyzer<AllocationStacks>,
                         .has_types = true}},
      .signs = {{runtime_switch(0x1, 5), runtime_switch(0x800'0000'0000, 4)}}};
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/exceptions/exceptions_subject.h"

#include <fmt/format.h>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/thread_events.h"

namespace pvanalyze {
namespace {

std::optional<double> count_with_rethrows(const Survey& survey) {
  const uint64_t total = survey.part<ExceptionsPart>().exceptions.total();
  return total > 0 ? std::optional(static_cast<double>(total)) : std::nullopt;
}

std::optional<double> count_first_throws(const Survey& survey) {
  const auto& part = survey.part<ExceptionsPart>();
  return rethrows_in(part.types) ? amount_in(part.throw_sites) : std::nullopt;
}

NamedAmounts throws_by_type(const Survey& survey) {
  NamedAmounts amounts;
  for (const ExceptionRow& row : survey.part<ExceptionsPart>().types)
    amounts.emplace_back(FrameName::of_type(row.type), static_cast<double>(row.count));
  return amounts;
}

class ExceptionsLane final : public LaneAnalyzer {
 public:
  explicit ExceptionsLane(LaneInputs& inputs)
      : count_(inputs.buckets.count),
        exceptions_(inputs.events, inputs.sites(), {.buckets = inputs.buckets}) {}

  std::vector<LaneBucket> finish(const PassReport& /*report*/) override {
    std::vector<LaneBucket> buckets;
    for (uint32_t index = 0; index < count_; ++index) {
      const std::vector<ExceptionRow> rows = exceptions_.by_type(index);
      uint64_t throws = 0;
      for (const ExceptionRow& row : rows) throws += row.count;
      std::optional<std::string> commonest;
      if (!rows.empty()) commonest = rows.front().type;
      buckets.push_back(
          {.height = static_cast<double>(throws),
           .members = {{"count", throws}, {"topType", commonest}, {"rethrows", rethrows_in(rows)}}});
    }
    return buckets;
  }

 private:
  uint32_t count_;
  Exceptions exceptions_;
};

class ThrowStacks final : public StackAnalyzer {
 public:
  ThrowStacks(Dispatcher& events, const TraceHeader& /*header*/, const StackRequest& request)
      : StackAnalyzer(events, request),
        exceptions_(events, sites(), {.with_rethrow_origins = request.with_rethrows}) {}

 private:
  void weigh(Stacks& stacks) override {
    std::vector<ExceptionRow> rows = exceptions_.by_type();
    std::erase_if(rows, [&](const ExceptionRow& row) {
      if (contains_ignoring_case(row.type, request().type)) return false;
      for (const OriginWeight& entry : row.origins) stacks.unfiltered_amount += entry.weight.amount;
      return true;
    });
    if (!request().with_rethrows) note_rethrows(rows, remarks());
    add(origins_of(rows), stacks);
  }

  Exceptions exceptions_;
};

class ThrowTally final : public ProcessTally {
 public:
  ThrowTally(Dispatcher& events, const TraceHeader& /*header*/) {
    events.subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
      if (!clr::ExceptionThrown::matches(type)) return std::nullopt;
      const auto count = [this](const Event& event) { counts_[event.process] += event.count; };
      return Dispatcher::Subscription{count, {Delivery::counted}};
    });
  }

  ProcessShare share_of(ProcessId process) override {
    const uint64_t count = counts_[process];
    if (count == 0) return {{std::nullopt}};
    return {{static_cast<double>(count)}, counted(count, "exception")};
  }

 private:
  HashMap<ProcessId, uint64_t> counts_;
};

}  // namespace

constinit const Topic topics::exceptions{
    "exceptions",
    "exception",
    "Microsoft-Windows-DotNETRuntime:0x8018:4",
    "",
    [](const EventType& type, const clr::Description& /*description*/) { return reports_exceptions(type); },
    perfview_runtime_events};

void ExceptionsPart::finish(const Survey& /*survey*/) {
  types = exceptions.by_type();
  if (types.empty()) return;
  throw_sites = build_profile(sites, origins_of(types), Unit::count, RuntimeFrames::exception_dispatch);
}

void ExceptionsPart::add_to_digest(const Survey& /*survey*/, Digest& digest) const {
  if (!throw_sites) return;
  constexpr size_t longest_type_in_figure = 36;
  const Weight& throws = throw_sites->total();
  const uint64_t rethrows = exceptions.total() - throws.samples;
  const std::string rethrown = rethrows > 0 ? ", and " + counted(rethrows, "rethrow") : "";
  const std::string commonest = FrameName::of_type(types.front().type).shortened(longest_type_in_figure);
  const std::string kinds = types.size() == 1
                                ? commonest
                                : fmt::format("{}, most often {}", counted(types.size(), "type"), commonest);
  digest.figures.push_back({"Exceptions", grouped(throws.samples), kinds + rethrown});
}

void ExceptionsPart::add_to_page(const Survey& /*survey*/, std::vector<PageSection>& sections) const {
  if (throw_sites) sections.push_back({.title = "Where it threw", .flame_graph = &*throw_sites});
}

Subject exceptions_subject() {
  return {
      .topic = &topics::exceptions,
      .commands = {"exceptions"},
      .profiles = {"default", "requests"},
      .join = join_survey<ExceptionsPart>,
      .metrics = {{"exceptions.count", "throws and rethrows", Unit::count, true, count_with_rethrows},
                  {"exceptions.throws", "first throws alone", Unit::count, true, count_first_throws}},
      .breakdowns = {{"exceptionTypes", "Exception, by throws", Unit::count, throws_by_type}},
      .lane =
          Lane{
              .name = "exceptions", .make = make_lane<ExceptionsLane>, .title = "Throws", .is_default = true},
      .stack_sources = {{.name = "exceptions",
                         .title = "Exception",
                         .measure = "Throws",
                         .unit = Unit::count,
                         .topic = &topics::exceptions,
                         .make = make_stack_analyzer<ThrowStacks>,
                         .runtime_frames = RuntimeFrames::exception_dispatch,
                         .has_types = true,
                         .has_rethrows = true}},
      .process_columns =
          ProcessColumns{{{"exceptionCount", "Exceptions", Unit::count}}, make_tally<ThrowTally>},
      .signs = {{runtime_switch(0x8000, 2)}, is_any_of<clr::ExceptionCaught>}};
}

}  // namespace pvanalyze

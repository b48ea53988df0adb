#include "collect_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/memory_room.h"
#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/typed_amounts.h"
#include "pvanalyze/base/windows_facts.h"
#include "pvanalyze/record/jit_decision_sink.h"
#include "pvanalyze/record/probes/usual_probes.h"
#include "pvanalyze/record/wpr/profile.h"
#include "pvanalyze/schema/clr/catalog.h"

namespace pvanalyze {
namespace {

constexpr Milliseconds usual_time_after_trigger{5000};
constexpr uint64_t usual_ring_bytes = 500'000'000;
constexpr double smallest_ring_bytes = 500'000;  // The runtime sends blocks of 100 KB.

bool names_provider(const std::vector<record::Provider>& providers, std::string_view name) {
  return std::any_of(providers.begin(), providers.end(), [name](const record::Provider& provider) {
    return equals_ignoring_case(provider.name, name);
  });
}

}  // namespace

void CollectOptions::declare(Options& options) {
  live.declare_target(options);
  options.text("--output", "FILE", path, "Write the trace to this file").default_text =
      "NAME_DATE_TIME.nettrace";
  live.declare_recording(options);
  using Sampler = record::SamplerChoice;
  options.choice("--sampler", sampler,
                 {{"auto", Sampler::automatic}, {"kernel", Sampler::kernel}, {"runtime", Sampler::runtime}},
                 "Who takes the CPU samples");
  options.flag("--force", is_forced,
               "Take a heap snapshot although the process may not have the memory for it");
  declare_keeping(options);
  options.text("--stopping-event-provider-name", "NAME", stopping_provider_,
               "Stop at an event of this provider");
  options.text("--stopping-event-event-name", "NAME", stopping_event_, "Stop only at the event of this name");
  options.text("--stopping-event-payload-filter", "LIST", stopping_filter_,
               "Stop only if the event has FIELD:VALUE,...");
  options.flag("--etw", is_etw,
               "Record the whole machine with the Windows kernel's events, into an .etl file");
  options.flag("--dry-run", is_dry_run, "With --etw, only print the profile and the commands for wpr.exe");
  options.text("--wpr", "PATH", wpr_path, "With --etw, run this wpr.exe").default_text = "that of Windows";
}

void CollectOptions::declare_keeping(Options& options) {
  options
      .add({"--keep", "TIME|SIZE", "Hold only the latest part, as in 30s or 200MB, and save it at the end",
            [this](const std::string& text) { keep(text); }})
      .is_repeatable = true;
  options
      .add({"--trigger", "CONDITION", "Save the latest part when this holds",
            [this](const std::string& text) { triggers_.push_back(parse_trigger(text)); }})
      .is_repeatable = true;
  options.add({"--after", "TIME", "Go on for this long after a trigger",
               [this](const std::string& text) { after_ = parse_delay("--after", text); },
               fmt::format("{}s", usual_time_after_trigger.count() / 1000)});
  options.count("--count", count, "Save for N triggers, as NAME.1.nettrace and so on; 0 is no limit");
}

void CollectOptions::keep(const std::string& text) {
  if (is_bare_number(text))
    throw UsageError(fmt::format("--keep needs a unit: {0}s is a time, and {0}MB a size", text));
  if (const std::optional<double> bytes = size_in_bytes(text)) {
    if (*bytes < smallest_ring_bytes) throw UsageError("--keep takes a size of 500KB or more");
    keep_bytes = static_cast<uint64_t>(std::min(*bytes, 1e15));
    return;
  }
  try {
    keep_time = parse_duration("--keep", text);
  } catch (const UsageError&) {
    throw UsageError(
        fmt::format("--keep takes a time above 0 or a size, as in 30s, 5m or 200MB, not '{}'", text));
  }
}

void CollectOptions::check() const {
  if (!is_etw && (is_dry_run || !wpr_path.empty())) throw UsageError("--dry-run and --wpr need --etw");
  if (is_etw && !is_dry_run && wpr_path.empty() && !system::windows_facts())
    throw UsageError("--etw records only on Windows; --dry-run prints what it would run there");
  if (is_etw && !live.has_target() && !conditions().empty())
    throw UsageError("a trigger watches one process: give -p PID, --name TEXT or -- PROGRAM ARGS");
  if (!is_etw || live.has_target()) live.check_target();
  if (path == "-" && !live.program.empty())
    throw UsageError("--output - would mix the trace with the program's own output");
  if (live.has_profile(heap_profile) && (is_etw || keeps_latest()))
    throw UsageError(
        "--profile heap takes one snapshot, now, and so goes with none of --keep, --trigger and --etw");
  for (const record::Provider& provider : live.providers) {
    if (is_etw && !record::wpr::can_record(provider))
      throw UsageError(fmt::format("--etw cannot give {} its arguments", provider.name));
  }
  if (sampler != record::SamplerChoice::automatic && (is_etw || is_snapshot_alone()))
    throw UsageError("--sampler goes with neither --etw nor a heap snapshot alone");
  check_keeping();
  plan();  // It refuses what must not be sent to a runtime.
}

void CollectOptions::check_keeping() const {
  if (count != 1 && !keeps_latest()) throw UsageError("--count needs --trigger or --keep");
  if (after_ && !keeps_latest() && !has_stopping_event())
    throw UsageError("--after needs --trigger or --keep");
  if (count != 1 && path == "-")
    throw UsageError("--count writes several files, so it does not go with --output -");
  if (keeps_latest() && names_provider(live.providers, clr::name_of(clr::Provider::rundown)))
    throw UsageError("--keep and --trigger take the rundowns themselves; leave that provider out");
  for (const TriggerCondition& condition : conditions()) {
    const bool lacks_switch =
        condition.kind == TriggerCondition::Kind::event && condition.providers().empty();
    if (lacks_switch && !condition.name.empty() &&
        (is_etw || !names_provider(live.providers, condition.source)))
      throw UsageError(
          fmt::format("'{}' needs --providers with the keyword that turns that event on", condition.text));
  }
}

bool CollectOptions::is_snapshot_alone() const {
  return live.profiles == std::vector{heap_profile} && live.providers.empty() && !has_stopping_event();
}

bool CollectOptions::has_stopping_event() const {
  return !stopping_provider_.empty() || !stopping_event_.empty() || !stopping_filter_.empty();
}

std::vector<TriggerCondition> CollectOptions::conditions() const {
  std::vector<TriggerCondition> all = triggers_;
  if (has_stopping_event())
    all.push_back(parse_stopping_event(stopping_provider_, stopping_event_, stopping_filter_));
  return all;
}

Milliseconds CollectOptions::time_after_trigger() const {
  return after_.value_or(has_stopping_event() && triggers_.empty() ? Milliseconds(0)
                                                                   : usual_time_after_trigger);
}

// This process may share a container with the one that it records.
record::RingLimits CollectOptions::ring_limits() const {
  uint64_t bytes = usual_ring_bytes;
  for (const system::MemoryRoom& room : system::memory_rooms_of(system::own_process_id()))
    bytes = std::min(bytes, room.free_bytes / 4);
  return {keep_time, keep_bytes.value_or(std::max(bytes, static_cast<uint64_t>(smallest_ring_bytes)))};
}

// The kernel's sampler can name inlined methods if the runtime keeps a record of them from its start.
std::map<std::string, std::string> CollectOptions::program_variables() const {
  constexpr const char* name = "DOTNET_RichDebugInfo";
  const bool is_linux = system::facts_of(system::own_process_id()).has_value();
  const bool has_samples =
      names_provider(plan().session.providers, clr::name_of(clr::Provider::sample_profiler));
  if (!is_linux || !has_samples || sampler == record::SamplerChoice::runtime || std::getenv(name) != nullptr)
    return {};
  return {{name, "1"}};
}

record::RecordingPlan CollectOptions::plan() const {
  LiveOptions chosen = live;
  if (chosen.profiles.empty() && chosen.providers.empty()) {
    chosen.profiles = {default_profile};
    const auto is_request = [](const TriggerCondition& trigger) {
      return trigger.kind == TriggerCondition::Kind::request;
    };
    if (std::any_of(triggers_.begin(), triggers_.end(), is_request)) chosen.profiles.emplace_back("requests");
  }
  for (const TriggerCondition& condition : conditions()) {
    // The user's own keywords for a provider are not widened to all.
    const bool is_chosen =
        condition.providers() == condition.source && names_provider(live.providers, condition.source);
    if (!is_chosen) record::add_providers(chosen.providers, condition.providers());
  }
  record::RecordingPlan plan = chosen.plan();
  plan.shortens_jit_decisions = !record::asks_for_jit_decisions(chosen.providers);
  if (is_snapshot_alone()) {
    plan.session.wants_rundown = false;
  } else {
    const bool has_chosen_runtime =
        sampler == record::SamplerChoice::automatic &&
        names_provider(live.providers, clr::name_of(clr::Provider::sample_profiler));
    plan.probes = record::usual_probes(has_chosen_runtime ? record::SamplerChoice::runtime : sampler);
  }
  return plan;
}

record::RecordingPlan CollectOptions::plan_for_conditions() const {
  record::RecordingPlan plan{.probes = record::usual_probes(), .patience = live.patience};
  plan.session.wants_rundown = false;
  record::add_providers(plan.session.providers,
                        "Pvanalyze-Triggers");  // A session needs one, and `cpu` has none.
  for (const TriggerCondition& condition : conditions())
    record::add_providers(plan.session.providers, condition.providers());
  return plan;
}

}  // namespace pvanalyze

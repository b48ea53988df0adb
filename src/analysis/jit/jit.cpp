#include "pvanalyze/analysis/jit/jit.h"

#include <fmt/format.h>

#include <utility>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/schema/clr/process_events.h"
#include "pvanalyze/schema/collector/jit_events.h"

namespace pvanalyze {

JitTotals& JitTotals::operator+=(const JitTotals& other) {
  count += other.count;
  background_count += other.background_count;
  untimed_count += other.untimed_count;
  time_ms += other.time_ms;
  foreground_ms += other.foreground_ms;
  max_ms = std::max(max_ms, other.max_ms);
  il_size += other.il_size;
  native_size += other.native_size;
  return *this;
}

JitAnalyzer::JitAnalyzer(Dispatcher& events) : window_(events.window()), modules_(events), runtimes_(events) {
  events.on<clr::JittingStarted>(
      [this](const Event& event, const clr::JittingStarted& started) {
        state_of(event).was_recorded = true;
        Compilation& compilation = under_way_[event.thread_key()].emplace_back();
        compilation.start_ms = event.time_ms;
        compilation.totals.il_size = started.il_size;
        compilation.method = MethodName(started.name);
      },
      whole_trace);
  events.on<clr::JittingEnded>(
      [this](const Event& event, const clr::JittingEnded& ended) { end(event, ended); }, whole_trace);
  events.on<clr::RuntimeStarted>(
      [this](const Event& event, const auto&) { state_of(event).has_started = true; });
  events.on<clr::InliningSucceeded>(
      [this](const Event& event, const auto&) { state_of(event).log.inlining_successes += event.count; },
      {Delivery::counted});
  events.on<clr::InliningFailed>(
      [this](const Event& event, const auto&) { state_of(event).log.inlining_failures += event.count; },
      {Delivery::counted});
  events.on<collector::JitDecision>([this](const Event& event, const collector::JitDecision& decision) {
    using Outcome = collector::JitDecision::Outcome;
    JitLog& log = state_of(event).log;
    if (decision.outcome == Outcome::inlined) ++log.inlining_successes;
    if (decision.outcome == Outcome::not_inlined) ++log.inlining_failures;
  });
}

JitAnalyzer::State& JitAnalyzer::state_of(const Event& event) {
  State& state = states_[event.process];
  state.log.process = event.process;
  return state;
}

void JitAnalyzer::end(const Event& event, const clr::JittingEnded& ended) {
  State& state = state_of(event);
  state.was_recorded = true;
  if (!ended.flags.is_jitted()) return;  // Precompiled code is loaded too.

  Compilation compilation;
  std::vector<Compilation>& under_way = under_way_[event.thread_key()];
  if (under_way.empty()) {
    compilation.start_ms = event.time_ms;
    compilation.totals.untimed_count = 1;
  } else {
    compilation = std::move(under_way.back());
    under_way.pop_back();
  }
  if (!window_.contains(compilation.start_ms)) return;

  // A method's first code has version 0. On-stack replacement makes a later one, but on the thread that
  // waits.
  constexpr uint32_t on_stack_replacement = 5;
  compilation.tier = ended.flags.tier();
  const bool is_later_version = static_cast<uint32_t>(ended.code_version.value_or(0)) != 0;
  const bool is_background = is_later_version && compilation.tier != on_stack_replacement;
  compilation.module_id = ended.module_id;
  if (ended.signature) compilation.method = MethodName({*ended.type, *ended.name, *ended.signature});

  JitTotals& totals = compilation.totals;
  totals.count = 1;
  totals.background_count = is_background ? 1 : 0;
  totals.time_ms = totals.max_ms = std::max(0.0, event.time_ms - compilation.start_ms);
  totals.foreground_ms = is_background ? 0 : totals.time_ms;
  totals.native_size = ended.native_size;
  state.log.totals += totals;
  state.log.compilations.push_back(std::move(compilation));
}

std::vector<const JitLog*> JitAnalyzer::logs() const {
  std::vector<const JitLog*> logs;
  for (const auto& [process, state] : states_) {
    if (state.was_recorded && (state.has_started || state.log.totals.count > 0)) logs.push_back(&state.log);
  }
  rank_by(logs, [](const JitLog* log) { return log->totals.time_ms; });
  return logs;
}

std::vector<JitRow> JitAnalyzer::rank(const JitLog& log, JitGrouping grouping) const {
  const auto name_of = [&](const Compilation& compilation) {
    if (grouping == JitGrouping::tier)
      return FrameName::of_label(clr::enum_name("OptimizationTier", compilation.tier));
    const std::string& module = modules_.name_of(log.process, compilation.module_id, compilation.start_ms);
    if (grouping == JitGrouping::module) return FrameName::of_label(module);
    if (compilation.method.empty()) return FrameName::of_unnamed(module);
    return FrameName::of_method(module, compilation.method, runtimes_[log.process].dialect);
  };
  OrderedMap<FrameName, JitTotals> by_name;
  for (const Compilation& compilation : log.compilations) by_name[name_of(compilation)] += compilation.totals;
  std::vector<JitRow> rows;
  for (const auto& [name, totals] : by_name) rows.push_back({name, totals});
  rank_by(rows, [](const JitRow& row) { return std::pair(row.totals.time_ms, row.totals.native_size); });
  return rows;
}

}  // namespace pvanalyze

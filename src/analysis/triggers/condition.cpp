#include "pvanalyze/analysis/triggers/condition.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "pvanalyze/analysis/counters/counters_subject.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/option_values.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/typed_amounts.h"
#include "pvanalyze/schema/clr/catalog.h"

namespace pvanalyze {
namespace {

using TriggerKind = TriggerCondition::Kind;

constexpr std::string_view trigger_examples =
    "gc.pause>200ms, gen2, gc.heap>2GB, request>2s, exception, exception=TEXT, cpu>80%, memory>3GB, "
    "counter:NAME>100 or event=PROVIDER/NAME";

[[noreturn]] void refuse_trigger(std::string_view text, std::string_view reason) {
  throw UsageError(fmt::format("--trigger '{}' {}", text, reason));
}

// The keywords and level that turn on the runtime's events, by how their names begin. The first match holds.
constexpr auto runtime_event_switches = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"GC/AllocationTick", "0x1:5"},    {"GC/Join", "0x1:5"},
    {"GC/PinObjectAtGCTime", "0x1:5"}, {"GC/SetGCHandle", "0x2:4"},
    {"GC/DestoryGCHandle", "0x2:4"},   {"GC/", "0x1:4"},
    {"AssemblyLoader/", "0x4:4"},      {"Loader/", "0x8:4"},
    {"Method/Inlining", "0x1000:5"},   {"Method/TailCall", "0x1000:5"},
    {"Method/R2R", "0x2000000000:4"},  {"Method/", "0x10:5"},
    {"ILStub/", "0x2000:4"},           {"Contention/", "0x4000:4"},
    {"Exception", "0x8000:4"},         {"ThreadPoolWorkerThreadAdjustment/Stats", "0x10000:5"},
    {"Thread", "0x10000:4"},           {"TieredCompilation/", "0x1000000000:4"},
    {"TypeLoad/", "0x8000000000:4"},   {"WaitHandleWait/", "0x40000000000:5"},
});

bool is_runtime_provider(std::string_view provider) {
  return equals_ignoring_case(provider, clr::name_of(clr::Provider::runtime));
}

// The runtime's events are known beforehand, so a slip in a name is too.
void check_runtime_event(TriggerCondition& condition) {
  constexpr uint32_t highest_id = 320;
  std::vector<std::string> names;
  for (uint32_t id = 1; id <= highest_id; ++id) {
    const std::optional<CatalogEntry> entry =
        clr::find_event({std::string(clr::name_of(clr::Provider::runtime)), id});
    if (!entry) continue;
    if (is_event_name(entry->name, condition.name) || is_event_name(entry->symbol, condition.name)) {
      condition.name = entry->name;
      return;
    }
    names.push_back(fold_case(entry->name));
  }
  const std::string_view likely = closest_match(condition.name, names);
  throw UsageError(fmt::format("the runtime has no event '{}'{}", condition.name,
                               likely.empty() ? "" : fmt::format("; did you mean {}?", likely)));
}

TriggerCondition event_condition(std::string_view text, std::string_view provider, std::string_view event) {
  TriggerCondition condition{TriggerKind::event, std::string(text)};
  condition.source = provider;
  condition.name = event;
  if (is_runtime_provider(provider) && !event.empty()) check_runtime_event(condition);
  return condition;
}

double parse_trigger_limit(const TriggerCondition& condition, std::string_view text) {
  const std::string option = fmt::format("--trigger '{}'", condition.text);
  if (condition.kind == TriggerKind::gc_pause || condition.kind == TriggerKind::request)
    return parse_time_with_unit_ms(option, text);
  if (condition.kind == TriggerKind::gc_heap || condition.kind == TriggerKind::memory) {
    if (const std::optional<double> bytes = size_in_bytes(text)) return *bytes;
    refuse_trigger(condition.text, "needs a size with its unit, as in 500MB or 2GB");
  }
  const bool is_negative = condition.kind == TriggerKind::counter && text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const std::optional<double> number = take_number(text);
  if (!number || !(text.empty() || text == "%"))
    refuse_trigger(condition.text, "needs a number after its sign");
  return is_negative ? -*number : *number;
}

TriggerCondition limit_condition(std::string_view text, size_t sign) {
  constexpr auto measures =
      std::to_array<std::pair<std::string_view, TriggerKind>>({{"gc.pause", TriggerKind::gc_pause},
                                                               {"gc.heap", TriggerKind::gc_heap},
                                                               {"request", TriggerKind::request},
                                                               {"cpu", TriggerKind::cpu},
                                                               {"memory", TriggerKind::memory}});
  constexpr std::string_view counter_prefix = "counter:";
  const std::string_view measure = trim(text.substr(0, sign));
  TriggerCondition condition{TriggerKind::counter, std::string(text)};
  condition.is_below = text[sign] == '<';
  const auto* const known = std::find_if(measures.begin(), measures.end(), [measure](const auto& row) {
    return equals_ignoring_case(row.first, measure);
  });
  if (known != measures.end()) {
    condition.kind = known->second;
  } else if (fold_case(measure).starts_with(counter_prefix)) {
    const std::string_view counter = trim(measure.substr(counter_prefix.size()));
    const size_t slash = counter.find('/');
    if (slash != std::string_view::npos) condition.source = counter.substr(0, slash);
    condition.name = counter.substr(slash + 1);
    if (condition.name.empty()) refuse_trigger(text, "lacks the counter's name");
  } else {
    refuse_trigger(text, fmt::format("is none of {}", trigger_examples));
  }
  if (condition.is_below && condition.kind != TriggerKind::counter && !condition.needs_readings())
    refuse_trigger(text, "takes only >");
  condition.limit = parse_trigger_limit(condition, trim(text.substr(sign + 1)));
  if (condition.is_below && condition.needs_readings() && condition.limit == 0)
    refuse_trigger(text, "can never hold");
  return condition;
}

// Asking for EventCounters changes their interval for the application's own listeners too, so that is left to
// the names that only they have, such as "threadpool-queue-length".
std::string counter_providers(const TriggerCondition& condition) {
  const bool is_event_counter =
      condition.name.find('-') != std::string::npos && condition.name.find('.') == std::string::npos;
  if (is_event_counter && !condition.source.empty())
    return condition.source + ":0:4:EventCounterIntervalSec=1";
  const std::string_view all = topics::counters.providers;
  const size_t meters = all.find("System.Diagnostics.Metrics");
  if (is_event_counter) return std::string(all.substr(0, meters));
  if (condition.source.empty()) return std::string(all.substr(meters));
  return fmt::format("{},System.Diagnostics.Metrics:0x2:4:Metrics={}", all.substr(meters), condition.source);
}

std::string event_providers(const TriggerCondition& condition) {
  if (!is_runtime_provider(condition.source)) return condition.source;
  for (const auto& [start, switches] : runtime_event_switches) {
    if (condition.name.starts_with(start)) return fmt::format("{}:{}", condition.source, switches);
  }
  return "";
}

}  // namespace

std::string TriggerCondition::providers() const {
  switch (kind) {
    case Kind::gc_pause:
    case Kind::gen2:
    case Kind::gc_heap: return "Microsoft-Windows-DotNETRuntime:0x1:4";
    case Kind::request:
      return "Microsoft.AspNetCore.Hosting:0x0:4,System.Threading.Tasks.TplEventSource:0x80:4";
    case Kind::exception: return "Microsoft-Windows-DotNETRuntime:0x8000:4";
    case Kind::counter: return counter_providers(*this);
    case Kind::event: return event_providers(*this);
    case Kind::cpu:
    case Kind::memory: break;
  }
  return "";
}

TriggerCondition parse_trigger(std::string_view text) {
  text = trim(text);
  const size_t sign = text.find_first_of("<>=");
  const std::string word = fold_case(trim(text.substr(0, sign)));
  if (sign == std::string_view::npos) {
    if (word == "gen2") return {TriggerKind::gen2, std::string(text)};
    if (word == "exception") return {TriggerKind::exception, std::string(text)};
    // Without quotes, the shell has taken the sign and the limit for a redirection.
    refuse_trigger(text, fmt::format("is none of {}; a shell needs quotes around > and <", trigger_examples));
  }
  if (text[sign] != '=') return limit_condition(text, sign);
  const std::string_view value = trim(text.substr(sign + 1));
  if (word == "exception")
    return {.kind = TriggerKind::exception, .text = std::string(text), .name = std::string(value)};
  if (word != "event") refuse_trigger(text, fmt::format("is none of {}", trigger_examples));
  const size_t slash = value.find('/');
  if (slash == 0 || slash == std::string_view::npos || slash + 1 == value.size() ||
      value.substr(0, slash).find_first_of(",:;") != std::string_view::npos)
    refuse_trigger(text, "needs a provider and an event, as in event=Shop-Orders/OrderFailed");
  return event_condition(text, value.substr(0, slash), value.substr(slash + 1));
}

TriggerCondition parse_stopping_event(std::string_view provider, std::string_view event,
                                      std::string_view filter) {
  if (provider.empty()) throw UsageError("a stopping event needs --stopping-event-provider-name");
  if (event.empty() && !filter.empty())
    throw UsageError("--stopping-event-payload-filter needs --stopping-event-event-name");
  std::string text = fmt::format("event={}", provider);
  if (!event.empty()) text += fmt::format("/{}", event);
  if (!filter.empty()) text += fmt::format(" with {}", filter);
  TriggerCondition condition = event_condition(text, provider, event);
  if (filter.empty()) return condition;
  for (const std::string_view pair : split(filter, ',')) {
    const size_t colon = pair.find(':');
    if (colon == 0 || colon == std::string_view::npos)
      throw UsageError(
          fmt::format("--stopping-event-payload-filter takes FIELD:VALUE,..., not '{}'", filter));
    condition.fields.emplace_back(trim(pair.substr(0, colon)), pair.substr(colon + 1));
  }
  return condition;
}

bool is_event_name(std::string_view name, std::string_view asked) {
  const auto plain = [](std::string_view text) {
    std::string folded = fold_case(text);
    std::erase(folded, '/');
    return folded;
  };
  return plain(name) == plain(asked);
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/overview/machine.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "pvanalyze/analysis/gc/gc_summary.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/thread_events.h"
#include "pvanalyze/schema/kernel/process_events.h"

namespace pvanalyze {
namespace {

bool is_named_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::any_of(names.begin(), names.end(),
                     [name](std::string_view one) { return equals_ignoring_case(name, one); });
}

bool is_etw_recorder(const Process& process) {
  return is_named_one_of(process.name, {"PerfView", "PerfView64", "WPRUI", "StandardCollector.Service"});
}

}  // namespace

MachineSurvey::MachineSurvey(Dispatcher& events, const TraceHeader& header)
    : events_(events),
      census_(events),
      names_(events),
      sites_(events),
      samples_(events, sites_, header, {}, SampleDetail::totals),
      gcs_(events) {
  events.subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    if (!type.provider.starts_with(clr::name_of(clr::Provider::runtime))) return std::nullopt;
    const auto count = [this, is_throw = clr::ExceptionThrown::matches(type)](const Event& event) {
      ProcessFigures& figures = figures_[event.process];
      figures.is_dotnet = true;
      if (!events_.window().contains(event.time_ms)) return;
      figures.runtime_events += event.count;
      if (is_throw) figures.exceptions = figures.exceptions.value_or(0) + event.count;
    };
    return Dispatcher::Subscription{count, {Delivery::counted, Scope::whole_trace}};
  });
  events.on<kernel::Image>(
      [this](const Event& event, const kernel::Image& image) {
        if (is_named_one_of(file_name_of(image.path.str()), {"coreclr.dll", "clr.dll", "mscorwks.dll"})) {
          figures_[event.process].is_dotnet = true;
        }
      },
      whole_trace);
}

std::vector<ProcessFigures> MachineSurvey::processes(const PassReport& pass, std::string_view wanted) {
  for (const GcSummary& summary : summarize_gcs(gcs_, events_.window(), pass.duration_ms)) {
    ProcessFigures& figures = figures_[summary.log->process];
    figures.gc_count = summary.gcs.size();
    figures.gc_pause_ms = summary.pauses.total_ms;
  }
  std::vector<ProcessFigures> rows;
  for (const ProcessId id : census_.processes()) {
    ProcessFigures row = figures_[id];
    row.process = names_[id];
    row.cpu_ms = samples_.running_ms(id);
    if (wanted.empty() || row.process.matches(wanted)) rows.push_back(std::move(row));
  }
  rank_by(rows,
          [](const ProcessFigures& row) { return std::pair(row.cpu_ms.value_or(0), row.runtime_events); });
  return rows;
}

const ProcessFigures& most_notable(const std::vector<ProcessFigures>& processes) {
  const auto found = std::find_if(processes.begin(), processes.end(), [](const ProcessFigures& row) {
    return row.is_dotnet && !is_etw_recorder(row.process);
  });
  return found == processes.end() ? processes.front() : *found;
}

}  // namespace pvanalyze

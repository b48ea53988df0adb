#include "pvanalyze/analysis/overview/machine.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/description.h"
#include "pvanalyze/schema/kernel/process_events.h"

namespace pvanalyze {
namespace {

bool is_named_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::any_of(names.begin(), names.end(),
                     [name](std::string_view one) { return equals_ignoring_case(name, one); });
}

bool is_recorder(const Process& process) {
  return is_named_one_of(process.title(), {"dotnet-trace", "pvanalyze", "PerfView", "PerfView64", "WPRUI",
                                           "StandardCollector.Service"});
}

// What the system, or a runtime, lists of every process when a recording starts or ends.
bool is_inventory(const EventType& type) {
  return type.provider == clr::name_of(clr::Provider::rundown) ||
         type.provider == clr::name_of(clr::Provider::universal_system) ||
         type.provider == kernel::provider_name || type.provider == kernel::merge_provider_name;
}

std::vector<const ProcessColumns*> columns_by_subject() {
  std::vector<const ProcessColumns*> all;
  for (const Subject* const subject : all_subjects()) {
    if (subject->process_columns) all.push_back(&*subject->process_columns);
  }
  rank_by(all, [](const ProcessColumns* columns) { return columns->measures_work; });
  return all;
}

}  // namespace

std::vector<ProcessColumn> process_columns() {
  std::vector<ProcessColumn> all;
  for (const ProcessColumns* const subject : columns_by_subject())
    all.insert(all.end(), subject->columns.begin(), subject->columns.end());
  return all;
}

MachineSurvey::MachineSurvey(Dispatcher& events, const TraceHeader& header)
    : events_(events), census_(events), names_(events) {
  for (const ProcessColumns* const subject : columns_by_subject())
    tallies_.push_back(subject->make(events, header));
  events.subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    const bool is_of_runtime = type.provider.starts_with(clr::name_of(clr::Provider::runtime));
    const auto count = [this, is_of_runtime, is_work = !is_inventory(type)](const Event& event) {
      ProcessFigures& figures = figures_[event.process];
      figures.is_dotnet = figures.is_dotnet || is_of_runtime;
      if (is_work && events_.window().contains(event.time_ms)) figures.own_events += event.count;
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
  for (const std::unique_ptr<ProcessTally>& tally : tallies_) tally->finish(pass);
  std::vector<ProcessFigures> rows;
  for (const ProcessId id : census_.processes()) {
    ProcessFigures row = figures_[id];
    row.process = names_[id];
    for (const std::unique_ptr<ProcessTally>& tally : tallies_) {
      const ProcessShare share = tally->share_of(id);
      row.values.insert(row.values.end(), share.values.begin(), share.values.end());
      if (!share.words.empty()) row.phrases.push_back(share.words);
    }
    row.work = row.values.front().value_or(0);
    if (wanted.empty() || row.process.matches(wanted)) rows.push_back(std::move(row));
  }
  rank_by(rows, [](const ProcessFigures& row) { return std::pair(row.work, row.own_events); });
  return rows;
}

const ProcessFigures& most_notable(const std::vector<ProcessFigures>& processes) {
  const auto found = std::find_if(processes.begin(), processes.end(), [](const ProcessFigures& row) {
    return row.is_dotnet && !is_recorder(row.process);
  });
  return found == processes.end() ? processes.front() : *found;
}

}  // namespace pvanalyze

#include "machine_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/report/columns.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

Columns<ProcessFigures> machine_columns() {
  using Figures = ProcessFigures;
  Columns<Figures> columns{
      {"processId", "PID", cell::plain, [](const Figures& row) { return number_of(row.process.id); }},
      {"name", "", cell::name, [](const Figures& row) { return row.process.name; }},
      {"", "Process", cell::name, [](const Figures& row) { return row.process.title(); }},
      {"commandLine", "", cell::text, [](const Figures& row) { return row.process.command_line; }},
      {"isDotNet", "", cell::plain, &Figures::is_dotnet},
      {"", ".NET", cell::text, [](const Figures& row) { return std::string(row.is_dotnet ? "yes" : "-"); }}};
  size_t index = 0;
  for (const ProcessColumn& column : process_columns()) {
    const auto value = [at = index++, is_whole = column.unit == Unit::count](const Figures& row) {
      return row.values[at] && is_whole ? Json(to_integer(*row.values[at])) : or_null(row.values[at]);
    };
    columns.add({std::string(column.key), std::string(column.title),
                 column.unit == Unit::count ? cell::count : cell::ms, value});
  }
  return columns;
}

// "2,051 CPU ms, 100 GCs"
std::string sums_text(const std::vector<ProcessFigures>& rows) {
  const std::vector<ProcessColumn> columns = process_columns();
  std::vector<std::string> phrases;
  for (size_t index = 0; index < columns.size(); ++index) {
    double sum = 0;
    for (const ProcessFigures& row : rows) sum += row.values[index].value_or(0);
    if (sum >= 1)
      phrases.push_back(fmt::format("{} {}", amount_text(sum, Unit::count), columns[index].title));
  }
  return fmt::format("{}", fmt::join(phrases, ", "));
}

}  // namespace

std::optional<MachineTable> MachineTable::of(Session& session) {
  Trace& trace = session.trace();
  if (!trace.header().traits.is_machine_wide) return std::nullopt;
  Dispatcher events(session.window());
  MachineSurvey survey(events, trace.header());
  std::vector<ProcessFigures> rows =
      survey.processes(trace.read_unfiltered(events), session.settings().process);
  if (rows.size() < 2) return std::nullopt;
  return MachineTable(std::move(rows), session);
}

MachineTable::MachineTable(std::vector<ProcessFigures> rows, Session& session)
    : rows_(std::move(rows)),
      described_(most_notable(rows_).process.id),
      trace_(&session.trace()),
      narrowed_(session.settings()) {
  for (const ProcessFigures& row : rows_) ++uses_of_number_[number_of(row.process.id)];
  narrowed_.process = selector_of(most_notable(rows_).process);
}

// The value of `--process` that chooses it: its PID, or its name if another process has had that PID too.
std::string MachineTable::selector_of(const Process& process) const {
  return uses_of_number_.at(number_of(process.id)) > 1 ? process.name : id_text(process.id);
}

std::string MachineTable::command_for(const Process& process) const {
  Settings settings = narrowed_;
  settings.process = selector_of(process);
  return next_command_line({"summary", ""}, *trace_, settings);
}

// The busiest, and the busiest of those that are .NET.
std::vector<ProcessFigures> MachineTable::shown_rows() const {
  constexpr size_t most_of_each = 5;
  std::vector<ProcessFigures> shown;
  size_t dotnet_rank = 0;
  for (size_t rank = 0; rank < rows_.size(); ++rank) {
    const ProcessFigures& row = rows_[rank];
    if (row.is_dotnet) ++dotnet_rank;
    const bool is_busy = rank < most_of_each && row.work > 0;
    if (is_busy || (row.is_dotnet && dotnet_rank <= most_of_each) || row.process.id == described_)
      shown.push_back(row);
  }
  return shown;
}

std::string MachineTable::explanation() const {
  const auto dotnet =
      std::count_if(rows_.begin(), rows_.end(), [](const ProcessFigures& row) { return row.is_dotnet; });
  return fmt::format("{} processes, {} of them .NET. All other figures and findings are of PID {} alone.",
                     rows_.size(), dotnet, id_text(described_));
}

void MachineTable::add_to(ResultDocument& summary) const {
  Columns<ProcessFigures> columns = machine_columns();
  columns.add({"nextCommand", "", cell::text,
               [this](const ProcessFigures& row) { return command_for(row.process); }});
  summary.add_table("processes", columns, rows_);
  summary.add("describedProcessId", number_of(described_));
}

void MachineTable::print(TextWriter& text) const {
  text.heading("Processes");
  text.paragraph(explanation(), "  ");
  machine_columns().print(text, shown_rows(), {.indent = 2});
  if (const std::string sums = sums_text(rows_); !sums.empty()) text.line("  In all: {}", sums);
  const ProcessFigures& other = rows_[rows_[0].process.id == described_ ? 1 : 0];
  text.line("  For another: {}", command_for(other.process));
}

std::vector<Fact> MachineTable::facts() const {
  std::vector<Fact> facts;
  for (const ProcessFigures& row : shown_rows()) {
    const std::string value =
        fmt::format("{}{}", row.is_dotnet ? ".NET, " : "", fmt::join(row.phrases, ", "));
    facts.push_back({fmt::format("{} (PID {})", row.process.title(), id_text(row.process.id)), value});
  }
  return facts;
}

}  // namespace pvanalyze

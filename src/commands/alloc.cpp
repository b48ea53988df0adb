#include "pvanalyze/analysis/memory/allocation_notes.h"
#include "pvanalyze/analysis/memory/allocations_subject.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/stack_options.h"
#include "pvanalyze/report/name_column.h"
#include "pvanalyze/report/site_list.h"
#include "pvanalyze/report/table.h"

namespace pvanalyze {
namespace {

struct AllocationReport {
  std::string_view grouping;
  AllocationTotals totals;
  std::vector<AllocationRow> rows;
  SiteList* sites = nullptr;
};

// Estimates are rounded only here, at the end.
struct WholeNumbers {
  explicit WholeNumbers(const AllocationTotals& totals)
      : bytes(whole(totals.bytes)),
        large_bytes(whole(totals.large_bytes)),
        pinned_bytes(whole(totals.pinned_bytes)) {
    if (!totals.counts_objects) return;
    objects = whole(totals.objects);
    large_objects = whole(totals.large_objects);
    pinned_objects = whole(totals.pinned_objects);
    if (totals.objects > 0) average = whole(totals.bytes / totals.objects);
  }

  static double whole(double estimate) { return round_to(estimate, 0); }

  double bytes;
  double large_bytes;
  double pinned_bytes;
  std::optional<double> objects;
  std::optional<double> large_objects;
  std::optional<double> pinned_objects;
  std::optional<double> average;
};

// The text has the original's layout, which `print_allocations` writes by hand.
Columns<AllocationRow> allocation_columns(SiteList* sites) {
  const auto whole = [](auto member) {
    return [member](const AllocationRow& row) { return WholeNumbers(row.totals).*member; };
  };
  Columns<AllocationRow> columns{
      {"name", "", cell::name, &AllocationRow::name},
      {"count", "", cell::count, whole(&WholeNumbers::objects)},
      {"totalBytes", "", cell::bytes, whole(&WholeNumbers::bytes)},
      {"averageBytes", "", cell::bytes, whole(&WholeNumbers::average)},
      {"largeObjectCount", "", cell::count, whole(&WholeNumbers::large_objects)},
      {"largeObjectBytes", "", cell::bytes, whole(&WholeNumbers::large_bytes)},
      {"samples", "", cell::count, [](const AllocationRow& row) { return row.totals.samples; }},
      {"pinnedBytes", "", cell::bytes, whole(&WholeNumbers::pinned_bytes)},
      {"pinnedCount", "", cell::count, whole(&WholeNumbers::pinned_objects)}};
  if (sites != nullptr) {
    columns.add({"stacks", "", cell::plain,
                 [sites](const AllocationRow& row) { return sites->to_json(row.origins, "bytes"); }});
  }
  return columns;
}

ResultDocument allocations_document(const AllocationReport& report) {
  const WholeNumbers totals(report.totals);
  ResultDocument result({{"totalAllocations", or_null(totals.objects)},
                         {"totalBytes", totals.bytes},
                         {"groupBy", report.grouping}});
  result.add_table("allocations", allocation_columns(report.sites), report.rows);
  result.add("totalSamples", report.totals.samples);
  return result;
}

void print_allocation_footnotes(TextWriter& text, const AllocationReport& report) {
  text.blank();
  text.line("Counts and sizes are estimates from {}.", counted(report.totals.samples, "sample"));
  for (const AllocationRow& row : report.rows) {
    if (row.totals.pinned_bytes > 0)
      text.line("Pinned heap: {} of {}", decimal_size(row.totals.pinned_bytes), type_text(text, row.name));
  }
}

void print_allocations(TextWriter text, const AllocationReport& report) {
  const std::string noun = capitalized(report.grouping);
  const WholeNumbers totals(report.totals);
  text.heading("Allocation Analysis");
  text.line("Total Allocations: {}", amount_text(totals.objects, Unit::count));
  text.line("Total Bytes: {}", decimal_size(totals.bytes));
  text.blank();
  text.line("Top {} {}s by Allocated Bytes:", report.rows.size(), noun);
  Table table(text,
              {{"Count", 12}, {"Bytes", 14}, {"Avg Size", 10}, {"LOH", 8}, {" " + noun, 0, Align::left}},
              {.gap = 1, .rule = 100, .rule_above = true});
  std::vector<FrameName> types;
  for (const AllocationRow& row : report.rows) types.push_back(FrameName::of_type(row.name));
  const std::vector<std::string> names = fit_names(text, types, std::identity(), 50);
  for (size_t index = 0; index < report.rows.size(); ++index) {
    const AllocationRow& row = report.rows[index];
    const WholeNumbers numbers(row.totals);
    table.row({amount_text(numbers.objects, Unit::count), decimal_size(numbers.bytes),
               numbers.average ? decimal_size(*numbers.average) : std::string(not_available),
               numbers.large_bytes > 0 ? amount_text(numbers.large_objects, Unit::count) : "-",
               " " + names[index]});
    if (report.sites != nullptr) report.sites->print(text, row.origins, 21);
  }
  print_allocation_footnotes(text, report);
}

class AllocCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "alloc",
            .summary = "What was allocated, by type",
            .description =
                "The runtime samples about once in 100 KB, so counts and sizes are estimates: with n "
                "samples behind a row, expect an error of up to 2/sqrt(n) of it. The events name no module, "
                "so --group-by module takes the first part of "
                "the namespace.",
            .examples = {"alloc trace.nettrace", "alloc trace.nettrace --top 3 --stacks",
                         "alloc trace.nettrace --group-by namespace"},
            .topic = &topics::allocations,
            .tables = {"allocations"}};
  }

  void declare(Options& options) override {
    options.count("--top", top_, "Show N rows; 0 shows all");
    options.choice("--group-by", grouping_, groupings_, "What a row is");
    stack_options_.declare_stacks_flag(options, "Show the call stacks that allocated");
    stack_options_.declare(options);
  }

  Outcome run(Session& session) override {
    Dispatcher events(session.window());
    const std::unique_ptr<CallSites> sites = stack_options_.shows_stacks() || stack_options_.selects_events()
                                                 ? std::make_unique<CallSites>(events)
                                                 : nullptr;
    if (sites) stack_options_.join(session, events, *sites);
    Allocations allocations(events, sites.get());
    session.trace().read(events);

    const auto list = sites ? stack_options_.site_list(*sites, Unit::bytes, RuntimeFrames::none) : nullptr;
    AllocationReport report{
        name_in(groupings_, grouping_), {}, rank_allocations(allocations.groups(), grouping_), list.get()};
    for (const AllocationRow& row : report.rows) report.totals += row.totals;
    note_old_ticks(report.rows, events.remarks());
    keep_top(report.rows, top_);

    if (session.format() != Format::text) {
      session.print(allocations_document(report));
    } else if (!report.rows.empty()) {
      print_allocations(session.text(), report);
    }
    return Outcome::empty_if(report.rows.empty(), topics::allocations, stack_options_.selects_events());
  }

 private:
  const Choices<TypeGrouping> groupings_{{"type", TypeGrouping::type},
                                         {"namespace", TypeGrouping::name_space},
                                         {"module", TypeGrouping::module}};
  size_t top_ = 20;
  TypeGrouping grouping_ = TypeGrouping::type;
  StackOptions stack_options_;
};

}  // namespace

std::unique_ptr<Command> make_alloc() {
  return std::make_unique<AllocCommand>();
}

}  // namespace pvanalyze

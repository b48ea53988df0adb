#include "pvanalyze/analysis/locks/contention.h"

#include "pvanalyze/analysis/locks/locks_subject.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/stack_options.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/report/site_list.h"

namespace pvanalyze {
namespace {

struct ContentionReport {
  WaitTotals totals;
  std::vector<WaitRow> methods;
  std::vector<WaitRow> locks;
  SiteList* sites = nullptr;
};

std::string lock_text(const WaitRow& row) {
  return fmt::format("{:#x}", row.lock_id.value_or(0));
}

Json owners_json(const WaitRow& row) {
  return array_of(row.owners, [](const auto& owner) {
    return Json{{"threadId", or_null(owner.first.thread)},
                {"waits", owner.second.count},
                {"totalWaitMs", rounded(owner.second.total_ms, 3)},
                {"maxWaitMs", rounded(owner.second.max_ms, 3)},
                {"managedThreadId", or_null(owner.first.managed_id)}};
  });
}

std::optional<std::string> owners_text(const WaitRow& row) {
  if (row.owners.empty()) return std::nullopt;
  const LockOwner& owner = row.owners.front().first;
  const std::string first =
      owner.thread ? id_text(*owner.thread) : fmt::format("managed {}", owner.managed_id.value_or(0));
  return row.owners.size() == 1 ? first : fmt::format("{} +{}", first, row.owners.size() - 1);
}

// The columns that both tables have, after those that say what a row is.
Columns<WaitRow> with_waits(Columns<WaitRow> columns, SiteList* sites) {
  columns.add(
      {{"waits", "Waits", cell::count, [](const WaitRow& row) { return row.totals.count; }, 7},
       {"totalWaitMs", "Total ms", cell::ms, [](const WaitRow& row) { return row.totals.total_ms; }, 10},
       {"maxWaitMs", "Max ms", cell::short_ms, [](const WaitRow& row) { return row.totals.max_ms; }, 8},
       {"owners", "", cell::plain, owners_json},
       {"", "Owner TID", cell::plain, owners_text, 11}});
  if (sites != nullptr) {
    columns.add({"stacks", "", cell::plain,
                 [sites](const WaitRow& row) { return sites->to_json(row.origins, "waitMs"); }});
  }
  return columns;
}

Columns<WaitRow> waiting_method_columns(SiteList* sites) {
  return with_waits({{"name", "Waiting method", cell::method, &WaitRow::method}}, sites);
}

Columns<WaitRow> lock_columns(SiteList* sites) {
  Columns<WaitRow> columns = with_waits({{"lockId", "", cell::text, lock_text},
                                         {"topMethod", "Waited for most in", cell::method, &WaitRow::method}},
                                        sites);
  columns.add({"", "Lock", cell::text, lock_text});
  return columns;
}

ResultDocument contention_document(const ContentionReport& report) {
  ResultDocument result({{"totalWaits", report.totals.count},
                         {"totalWaitMs", rounded(report.totals.total_ms, 3)},
                         {"maxWaitMs", report.totals.count > 0 ? rounded(report.totals.max_ms, 3) : Json()}});
  result.add_table("methods", waiting_method_columns(report.sites), report.methods);
  result.add_table("locks", lock_columns(report.sites), report.locks);
  return result;
}

void print_contention(TextWriter text, const ContentionReport& report) {
  const auto print_sites = [&](const WaitRow& row) {
    if (report.sites != nullptr) report.sites->print(text, row.origins, 13);
  };
  text.heading("Lock Contention");
  text.field("Total Waits", grouped(report.totals.count));
  text.field("Total Wait Time", fixed(report.totals.total_ms, 1, " ms"));
  text.field("Longest Wait", fixed(report.totals.max_ms, 2, " ms"));
  text.blank();
  waiting_method_columns(report.sites).print(text, report.methods, {}, print_sites);
  if (report.locks.empty()) return;

  text.blank();
  lock_columns(report.sites).print(text, report.locks, {}, print_sites);
}

class ContentionCommand final : public Command {
 public:
  Definition definition() const override {
    return {
        .name = "contention",
        .summary = "Waits for locks, by waiting method and by lock",
        .description =
            "Covers Monitor (the lock statement) and System.Threading.Lock. The runtime tells which lock it "
            "was, and which thread held it, since .NET 8. A wait belongs to the window in which it began.",
        .examples = {"contention trace.nettrace", "contention trace.nettrace --top 5 --stacks"},
        .topic = &topics::contention,
        .tables = {"methods", "locks"}};
  }

  void declare(Options& options) override {
    options.count("--top", top_, "Show N rows of each table; 0 shows all");
    stack_options_.declare_stacks_flag(options, "Show the call stacks that waited");
    stack_options_.declare(options);
  }

  Outcome run(Session& session) override {
    Dispatcher events(session.window());
    CallSites sites(events);
    stack_options_.join(session, events, sites);
    Contention contention(events, sites);
    CpuSamples samples(events, sites, session.trace().header(), {}, SampleDetail::times_if_few);
    const double duration_ms = session.trace().read(events).duration_ms;
    contention.finish(duration_ms, last_stays(samples, sites));

    const auto list = stack_options_.site_list(sites, Unit::milliseconds, RuntimeFrames::lock_taking);
    ContentionReport report{contention.totals(), contention.by_method(), contention.by_lock(top_),
                            list.get()};
    keep_top(report.methods, top_);
    if (session.format() != Format::text) {
      session.print(contention_document(report));
    } else if (report.totals.count > 0) {
      print_contention(session.text(), report);
    }
    return Outcome::empty_if(report.totals.count == 0, topics::contention, stack_options_.selects_events());
  }

 private:
  size_t top_ = 20;
  StackOptions stack_options_;
};

}  // namespace

std::unique_ptr<Command> make_contention() {
  return std::make_unique<ContentionCommand>();
}

}  // namespace pvanalyze

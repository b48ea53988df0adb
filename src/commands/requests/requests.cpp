#include <algorithm>

#include "pvanalyze/analysis/requests/request_advice.h"
#include "pvanalyze/analysis/requests/requests_subject.h"
#include "pvanalyze/analysis/thread_pool/thread_pool.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/symbol_options.h"
#include "request_report.h"

namespace pvanalyze {
namespace {

class RequestsCommand final : public Command {
 public:
  Definition definition() const override {
    return {
        .name = "requests",
        .summary = "Requests by endpoint, with their awaits, calls and statements",
        .description =
            "Also lists spans, and the Start/Stop activities of any EventSource. A request belongs to the "
            "window in "
            "which it began. To see the code behind an endpoint or one request, give its name or id to "
            "--activity of cpustacks, calltree, alloc, exceptions or contention.",
        .examples = {"requests trace.nettrace", "requests trace.nettrace --endpoint /orders --slowest 10"},
        .topic = &topics::requests,
        .tables = {"endpoints", "outgoing", "activities", "slowest", "unfinished", "statements", "awaits"}};
  }

  void declare(Options& options) override {
    options.count("--top", top_, "Show N rows of each table; 0 shows all");
    options.count("--slowest", slowest_, "List the N slowest requests; 0 lists all");
    options.text("--endpoint", "TEXT", endpoint_,
                 "Only the endpoints, calls and activities with this in their name");
    symbols_.declare(options);
  }

  Outcome run(Session& session) override {
    // A request can outlast the window, and all its time is to be explained.
    Dispatcher events;
    const TraceHeader& header = session.trace().header();
    CallSites sites(events);
    symbols_.join(session, sites);
    CpuSamples samples(events, sites, header);
    const PoolLog pool_log(events);
    RequestTable table({session.window(), endpoint_, slowest_ == 0 ? SIZE_MAX : slowest_});
    ActivityTracker tracker(events,
                            {.sites = &sites,
                             .window = session.window(),
                             .keeps_literals = session.settings().secrets == Secrets::shown},
                            [&table](Activity& activity) { table.add(activity); });
    const ActivityEvidence evidence = tracker.finish(session.trace().read(events).duration_ms);

    const TimeAccount account(evidence, samples);
    AwaitPlaces places = tracker.places();
    RequestReport report{table.finish(), account, places};
    RequestTotals& totals = report.totals;
    // Beside requests, the other awaits are mostly loops that wait for work.
    const bool has_only_others = !totals.has(ActivityKind::request) && endpoint_.empty();
    report.awaits = places.rows_of(has_only_others ? evidence.other_awaits : totals.awaits());
    report.unfinished_count = totals.unfinished.size();
    if (endpoint_.empty() && session.window().from_ms <= 0) report.began_before = evidence.began_before;
    advise(session, report, evidence);
    if (totals.request_count > 0)
      note_starvation(session, judge_thread_pools(pool_log, samples, sites, header));
    for (auto* const rows : {&totals.endpoints, &totals.outgoing, &totals.others, &totals.statements})
      keep_top(*rows, top_);
    keep_top(totals.unfinished, top_);
    keep_top(report.awaits, top_);
    const bool is_empty = totals.is_empty() && report.awaits.empty();

    if (session.format() != Format::text) {
      session.print(requests_document(report));
    } else if (!is_empty) {
      print_requests(session.text(), report);
    }
    return Outcome::empty_if(is_empty, topics::requests, !endpoint_.empty());
  }

 private:
  void advise(Session& session, const RequestReport& report, const ActivityEvidence& evidence) const {
    Messages& messages = session.messages();
    const std::vector<std::string> gaps = gaps_in_recording(report.totals, evidence, report.account);
    for (const std::string& gap : gaps) messages.note(gap);
    for (const std::string& doubt : doubts_of_rows(report.totals)) messages.note(doubt);
    if (evidence.has_awaits && report.places.has_lacked_names())
      messages.note("the trace does not list the program's code, so its awaits cannot be named");
    if (!gaps.empty() && !report.totals.is_empty())
      messages.hint("to record all that `requests` can use:", topics::requests,
                    session.trace().header().traits);
    if (session.format() != Format::text) return;
    for (const Advice& advice : advise_on_requests(report.totals, report.account, !endpoint_.empty()))
      messages.hint(advice.question, next_command_line(advice.next, session.trace(), session.settings()));
  }

  static void note_starvation(Session& session, const std::vector<PoolReport>& pools) {
    if (pools.empty() || (pools.front().starved != true && pools.front().saturated != true)) return;
    // The pass has covered the whole trace. Without samples of the workers, there are no periods.
    const std::vector<Window>& periods = pools.front().periods;
    const auto is_in_window = [&session](const Window& period) {
      return session.window().overlaps(period.from_ms, period.to_ms);
    };
    if (!periods.empty() && std::none_of(periods.begin(), periods.end(), is_in_window)) return;
    session.messages().hint(
        "the thread pool had no free worker for a while. A request's time starts only when a worker takes it "
        "up, so clients waited longer than these figures say. To see why:",
        next_command_line({"threadpool"}, session.trace(), session.settings()));
  }

  size_t top_ = 20;
  size_t slowest_ = 5;
  std::string endpoint_;
  SymbolOptions symbols_;
};

}  // namespace

std::unique_ptr<Command> make_requests() {
  return std::make_unique<RequestsCommand>();
}

}  // namespace pvanalyze

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/analysis/thread_pool/thread_pool.h"
#include "pvanalyze/analysis/thread_pool/thread_pool_subject.h"
#include "pvanalyze/base/ranking.h"
#include "pvanalyze/commands/framework/next_command.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/symbol_options.h"
#include "pvanalyze/report/name_column.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/report/site_list.h"

namespace pvanalyze {
namespace {

constexpr CellUnit whole_number = cell::decimal(0, 0);

std::string adjustment_name(clr::AdjustmentReason reason) {
  return clr::enum_name("ThreadAdjustmentReason", index_of(reason));
}

Columns<BlockingSite> blocking_site_columns(SiteList* sites) {
  Columns<BlockingSite> columns{
      {"name", "Method that blocked a worker", cell::method, &BlockingSite::name},
      {"blockedMs", "Blocked ms", cell::ms, &BlockingSite::blocked_ms},
      {"blockedIn", "", cell::text, [](const BlockingSite& site) { return site.blocked_in.full(); }}};
  if (sites != nullptr) {
    columns.add({"stacks", "", cell::plain,
                 [sites](const BlockingSite& site) { return sites->to_json(site.origins, "blockedMs"); }});
  }
  return columns;
}

// The text leaves out the columns that the trace has nothing for.
Columns<PoolBucket> pool_bucket_columns(const std::vector<PoolBucket>& buckets) {
  Columns<PoolBucket> columns{{"startMs", "Start ms", cell::ms, &PoolBucket::start_ms}};
  const auto add = [&](const char* key, const char* title, CellUnit unit,
                       std::optional<double> PoolBucket::*member) {
    const bool is_known = std::any_of(buckets.begin(), buckets.end(), [member](const PoolBucket& bucket) {
      return (bucket.*member).has_value();
    });
    columns.add({key, is_known ? title : "", unit, member});
  };
  add("threads", "Workers", whole_number, &PoolBucket::threads);
  add("running", "Running", cell::decimal(2, 1), &PoolBucket::running);
  add("blocked", "Blocked", cell::decimal(2, 1), &PoolBucket::blocked);
  add("idle", "Idle", cell::decimal(2, 1), &PoolBucket::idle);
  add("heldPercent", "Held", cell::percent, &PoolBucket::held_percent);
  add("maxQueueDelayMs", "Queue delay ms", cell::ms, &PoolBucket::max_queue_delay_ms);
  add("maxQueueLength", "Queue length", whole_number, &PoolBucket::max_queue_length);
  return columns;
}

ResultDocument pool_document(const PoolReport& pool, bool is_empty, const std::vector<PoolBucket>& buckets,
                             SiteList* sites) {
  Json adjustments = Json::object();
  for (const auto& [reason, count] : pool.events.adjustments) adjustments[adjustment_name(reason)] = count;
  ResultDocument result({{"processId", is_empty ? Json() : Json(number_of(pool.process))},
                         {"starved", or_null(pool.starved)},
                         {"saturated", or_null(pool.saturated)},
                         {"heldPercent", rounded(pool.held_percent, 2)},
                         {"saturatedPercent", rounded(pool.saturated_percent, 2)},
                         {"maxThreads", rounded(pool.max_threads, 0)},
                         {"maxQueueDelayMs", rounded(pool.events.queue_delay_ms.peak(), 3)},
                         {"maxQueueLength", rounded(pool.events.queue_length.peak(), 0)},
                         {"adjustments", adjustments}});
  result.add_table(
      "periods",
      Columns<Window>{{"fromMs", "", cell::ms, &Window::from_ms}, {"toMs", "", cell::ms, &Window::to_ms}},
      pool.periods);
  result.add_table("blockingSites", blocking_site_columns(sites), pool.sites);
  result.add_table("timeline", pool_bucket_columns(buckets), buckets);
  return result;
}

std::string pool_verdict(const PoolReport& pool) {
  if (!pool.starved) return "unknown: the trace does not show which workers were idle";
  if (*pool.starved && !pool.held_percent)
    return "starved: the pool kept growing because its workers blocked";
  if (*pool.starved)
    return fmt::format("starved: for {:.0f}% of the time no worker was free, and most were blocked",
                       *pool.held_percent);
  if (pool.saturated == true) {
    return fmt::format("saturated: for {:.0f}% of the time no worker was free, and most were running",
                       pool.saturated_percent.value_or(0));
  }
  return "neither starved nor saturated";
}

void print_pool_facts(TextWriter& text, const PoolReport& pool) {
  constexpr size_t most_periods = 3;
  text.heading("Thread Pool");
  text.field("Verdict", pool_verdict(pool));
  std::vector<std::string> periods;
  for (const Window& period : pool.periods)
    periods.push_back(fmt::format("{:.0f} to {:.0f} ms", period.from_ms, period.to_ms));
  if (periods.size() > most_periods + 1 && !text.is_wide()) {
    periods[most_periods] = fmt::format("and {} more", periods.size() - most_periods);
    periods.resize(most_periods + 1);
  }
  if (!periods.empty()) text.field("When", fmt::format("{}", fmt::join(periods, ", ")));
  text.field("Most Workers", fixed(pool.max_threads, 0));
  text.field("Longest Queue Delay", fixed(pool.events.queue_delay_ms.peak(), 1, " ms"));
  text.field("Longest Queue", fixed(pool.events.queue_length.peak(), 0));
  std::vector<std::string> adjustments;
  for (const auto& [reason, count] : pool.events.adjustments)
    adjustments.push_back(fmt::format("{} {}", adjustment_name(reason), grouped(count)));
  if (!adjustments.empty()) text.field("Adjustments", fmt::format("{}", fmt::join(adjustments, ", ")));
}

void print_pool(TextWriter text, const PoolReport& pool, const std::vector<PoolBucket>& buckets,
                SiteList* sites) {
  constexpr size_t indent = 12;
  print_pool_facts(text, pool);
  if (!pool.sites.empty()) {
    text.blank();
    blocking_site_columns(sites).print(text, pool.sites, {}, [&](const BlockingSite& site) {
      if (!(site.blocked_in == site.name))
        text.line("{:{}}in {}", "", indent + 2,
                  printable(fit_names(text, {{&site.blocked_in, text.room_after(indent + 5)}}).front()));
      if (sites != nullptr) sites->print(text, site.origins, indent + 2);
    });
  }
  text.blank();
  pool_bucket_columns(buckets).print(text, buckets);
}

void advise_on_pool(Session& session, const std::vector<PoolReport>& pools) {
  const PoolReport& pool = pools.front();
  Messages& messages = session.messages();
  if (pools.size() > 1) {
    messages.note(
        fmt::format("{} processes have a thread pool; this is that of PID {}, and --process chooses another",
                    pools.size(), id_text(pool.process)));
  }
  if (pool.saturated == true)
    messages.hint("the workers are busy, not blocked. To see with what:",
                  next_command_line({"cpustacks"}, session.trace(), session.settings()));
  if (pool.workers.moments.empty()) {
    messages.hint("the trace has no samples of the workers. To record them:", topics::thread_pool,
                  session.trace().header().traits);
  } else if (pool.starved == true && !pool.events.queue_delay_ms.peak()) {
    messages.hint("to measure the queue's delay too, record with `pvanalyze collect --profile requests`");
  }
}

class ThreadPoolCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "threadpool",
            .summary = "Whether the thread pool starved, and which methods blocked it",
            .description =
                "The pool is held while no worker is idle and at least half of the busy ones are blocked. It "
                "starved if that took 500 ms and 10% of the time. If they were running instead, it was "
                "saturated. A default recording is enough.",
            .examples = {"threadpool trace.nettrace", "threadpool trace.nettrace --stacks --buckets 5"},
            .topic = &topics::thread_pool,
            .tables = {"blockingSites", "timeline", "periods"}};
  }

  void declare(Options& options) override {
    options.count("--top", top_, "Show N blocking methods; 0 shows all");
    options.flag("--stacks", stacks_, "Show the call stacks that blocked");
    symbols_.declare(options);
    options.count("--buckets", bucket_count_, "Divide the time into N buckets, from 1 to 200");
  }

  Outcome run(Session& session) override {
    const TraceHeader& header = session.trace().header();
    Dispatcher events(session.window());
    CallSites sites(events);
    stacks_ = stacks_ || symbols_.is_given();
    symbols_.join(session, sites);
    CpuSamples samples(events, sites, header);
    const PoolLog log(events);
    const double length_ms = session.window().length_within(session.trace().read(events).duration_ms);

    const std::vector<PoolReport> pools = judge_thread_pools(log, samples, sites, header);
    PoolReport pool = pools.empty() ? PoolReport() : pools.front();
    keep_top(pool.sites, top_);
    const auto count = static_cast<uint32_t>(std::clamp<size_t>(bucket_count_, 1, 200));
    std::vector<PoolBucket> buckets;
    if (!pools.empty()) buckets = pool.over_time({session.window().from_ms, length_ms / count, count});

    SiteList list(sites, Unit::milliseconds, RuntimeFrames::none, {.grouping = Grouping::line});
    if (session.format() != Format::text) {
      session.print(pool_document(pool, pools.empty(), buckets, stacks_ ? &list : nullptr));
    } else if (!pools.empty()) {
      print_pool(session.text(), pool, buckets, stacks_ ? &list : nullptr);
    }
    if (!pools.empty()) {
      advise_on_pool(session, pools);
    } else if (!samples.groups().empty()) {
      session.messages().hint("no sample shows a worker of the thread pool: the program did not use it then");
    }
    return Outcome::empty_if(pools.empty() && samples.groups().empty(), topics::thread_pool);
  }

 private:
  size_t top_ = 10;
  size_t bucket_count_ = 10;
  bool stacks_ = false;
  SymbolOptions symbols_;
};

}  // namespace

std::unique_ptr<Command> make_threadpool() {
  return std::make_unique<ThreadPoolCommand>();
}

}  // namespace pvanalyze

#include "pvanalyze/analysis/requests/request_advice.h"

#include <fmt/format.h>

#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

std::optional<Advice> advise_on_time(const TimeUse& use, const TimeAccount& account, std::string_view subject,
                                     std::string_view activity) {
  const std::optional<TimeParts> parts = account.parts_of(use);
  if (!parts) return std::nullopt;
  const std::string only = "--activity " + shell_quoted(activity);
  const auto mostly = [subject](std::string_view words) {
    return fmt::format("{} mostly {}:", subject, words);
  };
  switch (parts->largest()) {
    case TimePart::running:
      return Advice{mostly("ran. To see in which methods"), {"cpustacks", only + " --top 5"}};
    case TimePart::blocked:
      return Advice{mostly("blocked its thread. To see where"),
                    {"calltree", only + " --stack-source waiting --hot-path"}};
    case TimePart::lock_wait:
      return Advice{mostly("waited for a lock. To see where"), {"contention", only + " --stacks"}};
    case TimePart::gc_pause:
      return Advice{mostly("stood still for GCs. To see what sets them off"), {"alloc", "--top 5 --stacks"}};
    default:
      if (use.awaits.empty()) return std::nullopt;
      return Advice{mostly("awaited. To see its async stacks"),
                    {"calltree", only + " --stack-source awaits --hot-path"}};
  }
}

}  // namespace

std::vector<std::string> gaps_in_recording(const RequestTotals& totals, const ActivityEvidence& evidence,
                                           const TimeAccount& account) {
  std::vector<std::string> gaps;
  if (!evidence.has_ids) {
    if (totals.latencies) {
      gaps.emplace_back(
          "the trace has no activity ids, so only incoming requests have times, and nothing tells where "
          "those went");
    } else if (evidence.has_unpaired) {
      gaps.emplace_back(
          "the trace has no activity ids, so starts cannot be paired with stops, and the counts are of "
          "starts");
    }
  } else if (totals.is_empty()) {
    return gaps;
  } else if (evidence.time.following == ThreadFollowing::none) {
    gaps.emplace_back(
        "the trace does not say which thread worked for what, so running, blocked and awaiting time are "
        "unknown");
  } else if (!account.has_samples()) {
    gaps.emplace_back(
        "the trace has no samples, so time on a thread cannot be split into running and blocked");
  } else if (evidence.time.following == ThreadFollowing::by_awaits) {
    gaps.emplace_back(
        "threads were followed only across awaits of tasks, so some running time may count as awaiting");
  }
  if (totals.request_count > 0 && !evidence.has_statuses)
    gaps.emplace_back(
        "the trace has no statuses, so only an unhandled exception shows a failure, and routes may be "
        "guessed from paths");
  if (totals.request_count > 0 && evidence.has_ids && !evidence.has_awaits)
    gaps.emplace_back("the trace has no awaits, so it cannot tell at which lines requests waited");
  return gaps;
}

NextStep record_requests(ProcessId process) {
  return {"collect", fmt::format("-p {} --profile requests --duration 30s", number_of(process)),
          NextStep::Reads::no_trace};
}

std::vector<std::string> doubts_of_rows(const RequestTotals& totals) {
  std::vector<std::string> doubts;
  if (totals.has_overflow) {
    doubts.emplace_back(
        "there were too many different names; those that took least time share one row, which may also hold "
        "the first "
        "few of another");
  }
  uint64_t borrowed_ends = 0;
  for (const auto* const rows : {&totals.endpoints, &totals.outgoing, &totals.others}) {
    for (const ActivityRow& row : *rows) borrowed_ends += row.borrowed_ends;
  }
  if (borrowed_ends > 0) {
    doubts.push_back(
        fmt::format("the stops of {} that overlapped cannot be told apart, so they are in no percentile, and "
                    "their rows may have no total and each other's statuses",
                    grouped(borrowed_ends)));
  }
  return doubts;
}

std::vector<Advice> advise_on_requests(const RequestTotals& totals, const TimeAccount& account,
                                       bool is_chosen) {
  std::vector<Advice> advice;
  const std::vector<ActivityRow>& rows = totals.endpoints.empty() ? totals.others : totals.endpoints;
  std::optional<Advice> on_time;
  if (is_chosen && !rows.empty()) {
    const ActivityRow& row = rows.front();
    if (row.failures > 0 && account.parts_of(row.use)) {
      advice.push_back(
          {fmt::format("{} failed. To see what it threw:", row.name),
           {"exceptions", fmt::format("--activity {} --stacks --limit 1", shell_quoted(row.name))}});
    }
    on_time = advise_on_time(row.use, account, row.name, row.name);
  } else if (!totals.slowest.empty() && totals.slowest.front().kind != ActivityKind::outgoing) {
    const Activity& slowest = totals.slowest.front();
    on_time = advise_on_time(slowest.use, account, "the slowest", slowest.id_text().value_or(slowest.name));
  }
  if (on_time) advice.push_back(*on_time);
  return advice;
}

}  // namespace pvanalyze

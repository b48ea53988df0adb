#include "pvanalyze/analysis/cpu/cpu_notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>

#include "pvanalyze/profile/flat_views.h"

namespace pvanalyze {
namespace {

constexpr size_t most_parked_named = 5;
constexpr double least_percent_stuck = 5;
constexpr double least_percent_at_poll = 25;
constexpr double least_percent_unsampled = 25;

// A call that blocks in native code looks like one that computes there, except that it never moves.
void note_parked(const Profile& parked, const Remarks& remarks) {
  std::vector<std::string> named;
  double others_ms = 0;
  for (const FrameTotals& row : top_frames(parked, Ranking::exclusive)) {
    if (row.exclusive.samples == 0) continue;
    if (named.size() < most_parked_named) {
      named.push_back(
          fmt::format("{} ({:.0f} ms)", parked.frame(row.frame).name.display(), row.exclusive.amount));
    } else {
      others_ms += row.exclusive.amount;
    }
  }
  if (named.empty()) return;
  if (others_ms > 0) named.push_back(fmt::format("others ({:.0f} ms)", others_ms));
  remarks.note(
      fmt::format("counted as waiting on a guess, because threads stayed there for long outside managed "
                  "code; a long native computation would look the same: {}",
                  fmt::join(named, ", ")));
}

void note_stuck(const Profile& stuck, double cpu_ms, const Remarks& remarks) {
  for (const FrameTotals& row : top_frames(stuck, Ranking::exclusive)) {
    if (percent_of(row.exclusive.amount, cpu_ms) < least_percent_stuck) return;
    remarks.note(
        fmt::format("{} stayed at one place outside managed code for {:.0f} ms; that counts as running, "
                    "but it may have been blocked",
                    stuck.frame(row.frame).name.display(), row.exclusive.amount));
  }
}

}  // namespace

void note_states(const MethodDoubts& doubts, ThreadStates states, CallSites& sites, const Remarks& remarks) {
  if (states == ThreadStates::all) return;
  note_parked(build_profile(sites, doubts.parked, Unit::milliseconds), remarks);
  if (states == ThreadStates::waiting) return;
  note_stuck(build_profile(sites, doubts.stuck, Unit::milliseconds), doubts.cpu_ms, remarks);
}

void note_polls(const MethodDoubts& doubts, const Remarks& remarks) {
  const double percent = percent_of(doubts.at_poll_ms, doubts.cpu_ms);
  if (percent < least_percent_at_poll) return;
  remarks.note(
      fmt::format("{:.0f}% of the CPU time was sampled at a GC poll, where a thread stops after the work "
                  "is done; it is shown on the method that polled, but may belong to the code before "
                  "that. Trust the inclusive times more than the exclusive ones",
                  percent));
}

void note_overload(const Remarks& remarks) {
  remarks.note(
      "the machine was overloaded, and the sampler cannot tell a thread that runs from one that waits for a "
      "core, so CPU time is an upper estimate. For the true one record with `pvanalyze collect`, or give "
      "dotnet-trace the provider System.Runtime:0x2:4:EventCounterIntervalSec=1");
}

void note_unsampled(double unsampled_ms, double cpu_ms, const Remarks& remarks) {
  constexpr double least_ms = 100;
  if (unsampled_ms < least_ms || percent_of(unsampled_ms, cpu_ms) < least_percent_unsampled) return;
  remarks.note(fmt::format(
      "the process used {:.0f} ms more CPU time than the running samples can account for; the "
      "GC's and the JIT's threads are never sampled. On Linux `pvanalyze collect` measures each thread",
      unsampled_ms));
}

void note_system_time(double estimated_ms, double cpu_ms, const Remarks& remarks) {
  constexpr double least_ms = 50;
  constexpr double least_percent = 15;
  const double percent = percent_of(estimated_ms, cpu_ms);
  if (estimated_ms < least_ms || percent < least_percent) return;
  remarks.note(fmt::format(
      "{:.0f}% of the CPU time is the kernel's own, which only root may sample. It is shown as {}, shared "
      "out by the "
      "number of system calls and not by their length. To see which calls took it, record with sudo, or with "
      "`pvanalyze collect --sampler runtime`",
      percent, estimated_kernel_frame));
}

void note_missing_half(ThreadStates states, bool has_samples, const Remarks& remarks) {
  if (has_samples && states != ThreadStates::running) {
    remarks.note(
        "waiting time was not measured, because the trace has no context switches. Record them with "
        "`dotnet-trace collect-linux --profile cpu-sampling,thread-time`, or with `PerfView /ThreadTime "
        "collect`");
  } else if (!has_samples && states != ThreadStates::waiting) {
    remarks.note(
        "running time was not measured, because the trace has context switches but no CPU samples; "
        "--stack-source waiting shows what it has");
  }
}

}  // namespace pvanalyze

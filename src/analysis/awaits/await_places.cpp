#include "pvanalyze/analysis/awaits/await_places.h"

#include <algorithm>
#include <utility>

#include "pvanalyze/base/ranking.h"
#include "pvanalyze/symbols/source_lines.h"

namespace pvanalyze {
namespace {

bool is_await_plumbing(const FrameName& name) {
  return name.name_space() == "System.Runtime.CompilerServices" || name.method().ends_with("OnCompleted");
}

// The frames beneath such a one are of whatever completed the awaited task, which may be another request.
bool resumes_async_method(const FrameName& name) {
  if (name.name_space() == "System.Threading.Tasks") return name.method() == "RunContinuations";
  return name.name_space() == "System.Runtime.CompilerServices" &&
         name.type().find("StateMachineBox") != std::string_view::npos;
}

}  // namespace

Location AwaitPlaces::awaiting_frame(SiteId site) {
  const auto [known, is_new] = awaiting_frames_.try_emplace(site);
  if (!is_new) return known->second;
  const std::vector<Location>& stack = sites_.locations(site);
  const auto is_plumbing = [this](const Location& location) { return is_await_plumbing(name_of(location)); };
  const auto frame =
      std::find_if_not(std::find_if(stack.begin(), stack.end(), is_plumbing), stack.end(), is_plumbing);
  if (frame == stack.end()) return {};
  // Whoever asks for its line later then gets no note that this is a guess.
  if (sites_.code().lines() != nullptr && is_of_application(*frame))
    sites_.code().lines()->find_await(*frame);
  return known.value() = *frame;
}

std::optional<Location> AwaitPlaces::calling_frame(SiteId site) {
  for (const Location& location : sites_.locations(site)) {
    if (is_of_application(location)) return location;
    if (resumes_async_method(name_of(location))) break;
  }
  return std::nullopt;
}

bool AwaitPlaces::is_of_application(const Location& location) {
  const auto [known, is_new] = application_functions_.try_emplace(location.function);
  if (is_new) {
    const Function& function = sites_.code().function(location.function);
    known.value() =
        !sites_.code().is_package(function.module) && sites_.code().is_application(location.function);
  }
  return known->second;
}

FrameName AwaitPlaces::with_line(const Location& location) {
  SourceLines* const lines = sites_.code().lines();
  const std::optional<SourceLine> line = lines == nullptr ? std::nullopt : lines->find(location);
  return line ? name_of(location).at(*line) : name_of(location);
}

std::vector<Location> AwaitPlaces::async_stack(AwaitPath path) {
  std::vector<Location> stack;
  for (const Origin& origin : chains_.origins_of(path)) stack.push_back(awaiting_frame(origin.site));
  return stack;
}

// Asking for the names of a trace that has none would raise a warning, though all figures are right.
bool AwaitPlaces::can_name(ProcessId process) {
  const bool has_names = sites_.code().can_name(process);
  has_lacked_names_ = has_lacked_names_ || !has_names;
  return has_names;
}

std::vector<Location> AwaitPlaces::named_stack(AwaitPath path) {
  if (path == AwaitPath::none || !can_name(chains_.origins_of(path).front().thread.process)) return {};
  return async_stack(path);
}

bool AwaitPlaces::is_of_library_alone(const std::vector<Location>& stack) {
  return std::none_of(stack.begin(), stack.end(), [this](const Location& location) {
    return location.function == FunctionId::unnamed || is_of_application(location) ||
           name_of(location).module().starts_with("Microsoft.AspNetCore.");
  });
}

std::vector<AwaitRow> AwaitPlaces::rows_of(const AwaitSums& sums) {
  struct Tally {
    AwaitSum sum;
    OrderedMap<FunctionId, double> callees_ms;
  };
  std::vector<std::pair<AwaitPath, AwaitSum>> in_order(sums.begin(), sums.end());
  sort_by(in_order, [](const auto& entry) { return entry.first; });
  OrderedMap<FrameName, Tally> tallies;
  for (const auto& [path, sum] : in_order) {
    const std::vector<Location> stack = named_stack(path);
    const auto own = std::find_if(stack.begin(), stack.end(),
                                  [this](const Location& location) { return is_of_application(location); });
    if (own == stack.end()) continue;
    Tally& tally = tallies[with_line(*own)];
    tally.sum += {own == stack.begin() ? sum.count : 0, sum.own_ms, sum.unfinished};
    if (own != stack.begin()) tally.callees_ms[std::prev(own)->function] += sum.own_ms;
  }

  std::vector<AwaitRow> rows;
  for (const auto& [place, tally] : tallies) {
    AwaitRow row{place, tally.sum.count, tally.sum.own_ms, tally.sum.unfinished};
    for (const auto& [callee, time_ms] : tally.callees_ms) {
      if (time_ms > row.waited_ms / 2 && callee != FunctionId::unnamed) row.callee = name_of({0, callee});
    }
    rows.push_back(std::move(row));
  }
  rank_by(rows, &AwaitRow::waited_ms);
  return rows;
}

std::optional<FrameName> AwaitPlaces::place_of(const Whereabouts& where) {
  const std::optional<Location> caller =
      where.start && can_name(where.start->thread.process) ? calling_frame(where.start->site) : std::nullopt;
  for (const Location& await : named_stack(where.awaits)) {
    if (!is_of_application(await)) continue;
    // In optimised code a call can seem to be of the statement before. The line of an await is exact.
    if (!caller || (where.is_awaited && caller->function == await.function)) return with_line(await);
    break;
  }
  return caller ? std::optional(with_line(*caller)) : std::nullopt;
}

}  // namespace pvanalyze

// Gives awaits, and what was awaited, their places in the application's code. Use it only after the pass.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/awaits/await_chains.h"

namespace pvanalyze {

// What tells where a call or a statement was made. Its stack has the application's frames only if no
// library had suspended before it began.
struct Whereabouts {
  std::optional<Origin> start;  // without its thread
  AwaitPath awaits{};           // the latest that its flow came back from
  bool is_awaited = false;      // those waited for it, and not for something before it

  bool operator==(const Whereabouts&) const = default;
  size_t hash() const { return hash_of(start.value_or(Origin()).site, awaits, is_awaited); }
};

// One `await` of the application. It has the time of the libraries' awaits inside it, but not of the
// application's.
struct AwaitRow {
  FrameName place;
  uint64_t count = 0;
  double waited_ms = 0;
  uint64_t unfinished = 0;
  std::optional<FrameName> callee;  // the library's async method in which it spent most of that time
};

class AwaitPlaces {
 public:
  AwaitPlaces(CallSites& sites, const AwaitChains& chains) : sites_(sites), chains_(chains) {}

  // A frame for each await, innermost first.
  std::vector<Location> async_stack(AwaitPath path);

  // The longest first.
  std::vector<AwaitRow> rows_of(const AwaitSums& sums);

  // The application's method, at its line if that is known.
  std::optional<FrameName> place_of(const Whereabouts& where);

  // Whether the stack is of a library's own task, such as gRPC's for a call, which no await is tied to. The
  // application waits for it in another stack.
  bool is_of_library_alone(const std::vector<Location>& stack);

  // Whether an answer so far was empty because the trace does not list the code.
  bool has_lacked_names() const { return has_lacked_names_; }

 private:
  bool can_name(ProcessId process);
  bool is_of_application(const Location& location);
  std::vector<Location> named_stack(AwaitPath path);
  Location awaiting_frame(SiteId site);
  std::optional<Location> calling_frame(SiteId site);
  const FrameName& name_of(const Location& location) {
    return sites_.code().function(location.function).name;
  }
  FrameName with_line(const Location& location);

  CallSites& sites_;
  const AwaitChains& chains_;
  HashMap<SiteId, Location> awaiting_frames_;
  HashMap<FunctionId, bool> application_functions_;
  bool has_lacked_names_ = false;
};

}  // namespace pvanalyze

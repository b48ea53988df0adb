#include "pvanalyze/commands/stacks/activity_option.h"

#include <fmt/format.h>

#include <memory>

#include "pvanalyze/analysis/requests/activity_selection.h"
#include "pvanalyze/analysis/requests/requests_subject.h"
#include "pvanalyze/commands/framework/next_command.h"

namespace pvanalyze {

void ActivityOption::declare(Options& options) {
  options.text("--activity", "TEXT", wanted_,
               "Only what ran for the requests or activities with this in their name, or with this id");
}

void ActivityOption::apply(Session& session, Dispatcher& events, CallSites& sites, bool needs_samples) const {
  if (!is_set()) return;
  Dispatcher first_pass;
  const auto selection = std::make_shared<ActivitySelection>(first_pass, wanted_);
  selection->finish(session.trace().read_unfiltered(first_pass).duration_ms);
  selection->join(events);
  sites.select([selection](const Event& event) { return selection->contains(event); });

  Messages& messages = session.messages();
  const ActivityEvidence& evidence = selection->evidence();
  if (!evidence.has_ids) {
    messages.hint("--activity needs activity ids, and the trace has none. To record them:", topics::requests,
                  session.trace().header().traits);
  } else if (selection->count() == 0) {
    messages.hint(fmt::format("no request or activity matches '{}'. To list them:", wanted_),
                  next_command_line({"requests"}, session.trace(), session.settings()));
  } else if (needs_samples && evidence.time.following == ThreadFollowing::none) {
    messages.hint(
        "the trace does not say which thread worked for what, so no sample can be chosen. To record that:",
        topics::requests, session.trace().header().traits);
  } else if (needs_samples && evidence.time.following == ThreadFollowing::by_awaits) {
    messages.note("threads were followed only across awaits of tasks, so some samples may be missing");
  }
}

}  // namespace pvanalyze

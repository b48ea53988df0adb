#include "trigger_section.h"

#include <cmath>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/report/columns.h"
#include "pvanalyze/report/firing.h"

namespace pvanalyze {
namespace {

Measurements measure_window(Trace& trace, const Window& window) {
  Dispatcher events(window);
  Survey survey(events, trace.header(), all_subjects());
  survey.finish(trace.read_unfiltered(events));
  return measure(survey, {}, true);
}

Json lead_up_change_json(const Change& change) {
  return {{"name", change.name.full()},
          {"unit", std::string(name_of(change.unit)) + (change.is_rate ? "/s" : "")},
          {"usual", rounded(change.base, 3)},
          {"atTrigger", rounded(change.now, 3)}};
}

// A rate of 0.4 a second is not 0.
std::string lead_up_amount(const Change& change, std::optional<double> amount) {
  return change.unit == Unit::count && change.is_rate ? fixed(amount, 1, "/s") : change.text_of(amount);
}

}  // namespace

TriggerSection::TriggerSection(Trace& trace, const Firing& firing, double duration_ms)
    : firing_(firing), windows_(lead_up_windows(firing, duration_ms)) {
  next_command_ = fmt::format("pvanalyze summary {} --from {} --to {}", trace.shell_word(),
                              std::floor(windows_.moments.from_ms), std::ceil(windows_.moments.to_ms));
  if (windows_.usual && trace.can_read_again())
    changes_ =
        striking_changes(measure_window(trace, *windows_.usual), measure_window(trace, windows_.moments));
}

Json TriggerSection::json() const {
  Json json = firing_json(firing_);
  json["fromMs"] = rounded(windows_.moments.from_ms, 3);
  json["changes"] = changes_ ? array_of(*changes_, lead_up_change_json) : Json();
  return json;
}

std::string TriggerSection::comparison_text() const {
  if (!windows_.usual) return "The trace has too little else to compare the moments before it with.";
  if (!changes_) return "To compare the moments before it with the rest, give the trace as a file.";
  return fmt::format("In the {:.1f} s before it, against the {} part of the trace{}",
                     (firing_.time_ms - windows_.moments.from_ms) / 1000,
                     windows_.usual->from_ms == 0 ? "earlier" : "later",
                     changes_->empty() ? ", nothing stands out." : ":");
}

std::vector<Fact> TriggerSection::change_facts() const {
  std::vector<Fact> facts;
  for (const Change& change : changes_.value_or(std::vector<Change>())) {
    facts.push_back(
        {frame_in_evidence(change.name), fmt::format("{}, usually {}", lead_up_amount(change, change.now),
                                                     lead_up_amount(change, change.base))});
  }
  return facts;
}

void TriggerSection::print(TextWriter& text) const {
  text.paragraph(firing_text(firing_), "Trigger: ");
  text.line("  {}", comparison_text());
  for (const Fact& fact : change_facts()) text.line("    {}: {}", fact.label, fact.value);
  text.line("  Next: {}", next_command_);
  text.blank();
}

void TriggerSection::write(HtmlPage& page) const {
  page.mark_moment(firing_.condition, firing_.time_ms);
  page.callout({"Trigger: " + firing_text(firing_), comparison_text(), next_command_});
  if (!change_facts().empty()) page.list(change_facts());
}

}  // namespace pvanalyze

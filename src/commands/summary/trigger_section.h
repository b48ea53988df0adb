// What a summary opens with if the trace was saved for a trigger.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/triggers/lead_up.h"
#include "pvanalyze/commands/framework/session.h"
#include "pvanalyze/report/html/page.h"

namespace pvanalyze {

class TriggerSection {
 public:
  // After the main pass. It takes two more, if the trace can be read again.
  TriggerSection(Trace& trace, const Firing& firing, double duration_ms);

  Json json() const;
  void print(TextWriter& text) const;
  // Before the page's charts, on which it marks the moment.
  void write(HtmlPage& page) const;

 private:
  std::string comparison_text() const;
  std::vector<Fact> change_facts() const;

  Firing firing_;
  LeadUpWindows windows_;
  std::optional<std::vector<Change>> changes_;
  std::string next_command_;
};

}  // namespace pvanalyze

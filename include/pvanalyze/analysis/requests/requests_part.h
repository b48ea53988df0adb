// Requests, calls, statements and awaits in a survey.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/requests/activity_tracker.h"
#include "pvanalyze/analysis/requests/request_table.h"
#include "pvanalyze/analysis/survey/survey.h"

namespace pvanalyze {

class RequestsPart final : public SurveyPart {
 public:
  explicit RequestsPart(Survey& survey);

  // Before the pass: only the endpoints with that text in their name. An empty text keeps all.
  void choose_endpoints(const std::string& text);

  void finish(const Survey& survey) override;
  void add_to_digest(const Survey& survey, Digest& digest) const override;
  void add_to_page(const Survey& survey, std::vector<PageSection>& sections) const override;

  // These are for after the pass.
  bool has_chosen_endpoints() const { return has_chosen_endpoints_; }
  const RequestTotals& totals() const { return totals_; }
  const ActivityEvidence& evidence() const { return evidence_; }
  AwaitPlaces& places() const { return places_; }
  CallSites& sites() const { return sites_; }

  // Whether the trace has requests, but nothing of what they did.
  bool has_only_times() const { return totals_.has(ActivityKind::request) && !evidence_.has_ids; }

 private:
  const Window& window_;
  CallSites& sites_;
  RequestTable table_;
  ActivityTracker tracker_;
  mutable AwaitPlaces places_;  // It remembers its answers.
  bool has_chosen_endpoints_ = false;
  RequestTotals totals_;
  ActivityEvidence evidence_;
};

}  // namespace pvanalyze

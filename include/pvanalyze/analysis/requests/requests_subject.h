// Requests in the table of subjects.
#pragma once

#include <future>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/requests/activity_tracker.h"
#include "pvanalyze/analysis/requests/request_table.h"
#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic requests;
}

struct RequestsPart final : SurveyPart {
  explicit RequestsPart(Survey& survey);

  void finish(const Survey& survey) override;
  void add_to_digest(const Survey& survey, Digest& digest) const override;
  void add_to_page(const Survey& survey, std::vector<PageSection>& sections) const override;

  RequestTable table;
  std::optional<ActivityTracker> tracker;
  std::shared_future<RequestTotals> ranked;
};

// "3 requests, median 1.0 ms, p99 2.0 ms"
std::string latency_text(const ActivityRow& row, std::string_view noun);

Subject requests_subject();

}  // namespace pvanalyze

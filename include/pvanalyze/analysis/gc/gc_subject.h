// Garbage collection and DATAS in the table of subjects.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pvanalyze/analysis/gc/gc_summary.h"
#include "pvanalyze/analysis/gc/tool_gcs.h"
#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic gc;
extern const Topic datas;
}  // namespace topics

struct GcPart final : SurveyPart {
  explicit GcPart(Survey& survey) : log(survey.events()), tools(survey.events()) {}

  void finish(const Survey& survey) override;
  void add_to_digest(const Survey& survey, Digest& digest) const override;
  void add_to_page(const Survey& survey, std::vector<PageSection>& sections) const override;

  // Among the program's own GCs: those that a measuring tool asked for are left out.
  PauseStatistics pauses_where(const std::function<bool(const Gc&)>& test) const;
  PauseStatistics induced_pauses() const;

  // " in PID 12" where there are several processes, and otherwise nothing.
  std::string in_process(const GcSummary& summary) const;

  GcLog log;
  ToolGcs tools;
  std::vector<GcSummary> summaries;  // the longest paused process first
  std::vector<const Gc*> gcs;        // that start in the window
  PauseStatistics pauses;
};

Subject gc_subject();
Subject datas_subject();

}  // namespace pvanalyze

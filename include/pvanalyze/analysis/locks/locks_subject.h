// Lock contention in the table of subjects.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/analysis/locks/contention.h"
#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic contention;
}  // namespace topics

struct LocksPart final : SurveyPart {
  explicit LocksPart(Survey& survey)
      : cpu(survey.join<CpuPart>()), sites(survey.sites()), contention(survey.events(), sites) {}

  void finish(const Survey& survey) override;
  void add_to_digest(const Survey& survey, Digest& digest) const override;
  void add_to_page(const Survey& survey, std::vector<PageSection>& sections) const override;

  CpuPart& cpu;
  CallSites& sites;
  Contention contention;
  ThreadStays stays;
  std::optional<Profile> wait_sites;  // nothing without waits
};

Subject locks_subject();

}  // namespace pvanalyze

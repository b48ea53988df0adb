// Allocations in the table of subjects.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/gc/gc_subject.h"
#include "pvanalyze/analysis/memory/allocations.h"
#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic allocations;
}  // namespace topics

struct AllocationsPart final : SurveyPart {
  explicit AllocationsPart(Survey& survey)
      : gc(survey.join<GcPart>()), sites(survey.sites()), allocations(survey.events(), &sites) {}

  void finish(const Survey& survey) override;
  void add_to_digest(const Survey& survey, Digest& digest) const override;
  void add_to_page(const Survey& survey, std::vector<PageSection>& sections) const override;

  const GcPart& gc;
  CallSites& sites;
  Allocations allocations;
  std::vector<AllocationRow> types;
  std::optional<Profile> allocation_sites;  // nothing without samples, or without names
  std::vector<OriginWeight> large_objects;  // in bytes
  std::optional<double> allocated;
};

Subject allocations_subject();

}  // namespace pvanalyze

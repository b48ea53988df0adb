// Exceptions in the table of subjects.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/exceptions/exceptions.h"
#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic exceptions;
}  // namespace topics

struct ExceptionsPart final : SurveyPart {
  explicit ExceptionsPart(Survey& survey) : sites(survey.sites()), exceptions(survey.events(), sites, {}) {}

  void finish(const Survey& survey) override;
  void add_to_digest(const Survey& survey, Digest& digest) const override;
  void add_to_page(const Survey& survey, std::vector<PageSection>& sections) const override;

  CallSites& sites;
  Exceptions exceptions;
  std::vector<ExceptionRow> types;
  std::optional<Profile> throw_sites;  // of first throws; nothing without exceptions
};

Subject exceptions_subject();

}  // namespace pvanalyze

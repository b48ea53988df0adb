// The JIT in the table of subjects.
#pragma once

#include "pvanalyze/analysis/jit/jit.h"
#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic jit;
}  // namespace topics

struct JitPart final : SurveyPart {
  explicit JitPart(Survey& survey) : jit(survey.events()) {}

  void finish(const Survey& survey) override;
  void add_to_digest(const Survey& survey, Digest& digest) const override;

  JitAnalyzer jit;
  JitTotals totals;
};

Subject jit_subject();

}  // namespace pvanalyze

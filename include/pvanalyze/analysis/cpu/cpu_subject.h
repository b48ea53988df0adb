// CPU time in the table of subjects.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/cpu/cpu_samples.h"
#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic cpu;
}  // namespace topics

struct CpuPart final : SurveyPart {
  explicit CpuPart(Survey& survey);

  void finish(const Survey& survey) override;
  std::optional<double> work_of(ProcessId process) override { return samples.running_ms(process); }
  void add_to_digest(const Survey& survey, Digest& digest) const override;
  void add_to_page(const Survey& survey, std::vector<PageSection>& sections) const override;

  CallSites& sites;
  CpuSamples samples;
  std::optional<Profile> running;  // nothing without samples
  std::optional<CpuBasis> basis;   // likewise
  std::optional<double> waiting_ms;
  bool is_overloaded = false;
};

Subject cpu_subject();

}  // namespace pvanalyze

// The thread pool in the table of subjects.
#pragma once

#include <optional>
#include <vector>

#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/analysis/survey/subject.h"
#include "pvanalyze/analysis/thread_pool/thread_pool.h"

namespace pvanalyze {

namespace topics {
extern const Topic thread_pool;
}

struct ThreadPoolPart final : SurveyPart {
  explicit ThreadPoolPart(Survey& survey) : cpu(survey.join<CpuPart>()), log(survey.events()) {}

  void finish(const Survey& survey) override;
  void add_to_digest(const Survey& survey, Digest& digest) const override;
  void add_to_page(const Survey& survey, std::vector<PageSection>& sections) const override;

  CpuPart& cpu;
  PoolLog log;
  std::vector<PoolReport> pools;  // the worst off first
  std::optional<Profile> blocked;
};

Subject thread_pool_subject();

}  // namespace pvanalyze

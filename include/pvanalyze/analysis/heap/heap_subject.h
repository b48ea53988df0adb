// The heap as a subject: what its snapshots hold.
#pragma once

#include <string>
#include <string_view>

#include "pvanalyze/analysis/heap/snapshots.h"
#include "pvanalyze/analysis/survey/subject.h"

namespace pvanalyze {

namespace topics {
extern const Topic heap;
}  // namespace topics

struct HeapPart final : SurveyPart {
  explicit HeapPart(Survey& survey) : snapshots(survey.events(), HeapSnapshots::Detail::totals) {}

  void finish(const Survey& survey) override;
  void add_to_digest(const Survey& survey, Digest& digest) const override;

  HeapSnapshots snapshots;
};

Subject heap_subject();

// The options with which `collect` takes a snapshot of that process.
std::string snapshot_options(ProcessId process, std::string_view file);

}  // namespace pvanalyze

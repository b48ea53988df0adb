#include "pvanalyze/analysis/overview/survey.h"

#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/analysis/overview/benchmark_part.h"
#include "pvanalyze/analysis/overview/subject.h"
#include "pvanalyze/base/ranking.h"

namespace pvanalyze {

Survey::Survey(Dispatcher& events, const TraceHeader& header)
    : events_(events),
      header_(header),
      census_(events),
      coverage_(events, census_),
      process_table_(events),
      runtimes_(events),
      sites_(events) {
  for (const Subject* const subject : all_subjects()) {
    if (subject->join != nullptr) parts_by_topic_[subject->topic] = &subject->join(*this);
  }
  join<BenchmarkPart>();
}

SurveyPart* Survey::find_part(std::type_index type) const {
  for (const auto& [its_type, part] : parts_) {
    if (its_type == type) return part.get();
  }
  return nullptr;
}

void Survey::finish(const PassReport& report) {
  pass_ = report;
  sites_.close();
  CpuSamples& samples = join<CpuPart>().samples;
  for (const ProcessId id : census_.processes()) processes_.push_back(process_table_[id]);
  rank_by(processes_, [&samples](const Process& process) { return samples.running_ms(process.id); });
  if (!processes_.empty()) runtime_ = runtimes_[processes_.front().id];
  for (const auto& [type, part] : parts_) part->finish(*this);
}

bool Survey::none_happened(const Subject& subject) const {
  return !census_.has_seen(subject.topic->is_about) && coverage_.has_recorded(*subject.topic, subject.signs);
}

Digest Survey::digest() const {
  Digest digest;
  part<BenchmarkPart>().add_to_digest(*this, digest);
  for (const Subject* const subject : all_subjects(SubjectOrder::figures)) {
    if (subject->join != nullptr) parts_by_topic_.at(subject->topic)->add_to_digest(*this, digest);
  }
  rank_by(digest.findings, [](const Finding& finding) { return finding.cost_ms.value_or(forever_ms); });
  return digest;
}

std::vector<PageSection> Survey::page_sections() const {
  std::vector<PageSection> sections;
  for (const Subject* const subject : all_subjects()) {
    if (subject->join != nullptr) parts_by_topic_.at(subject->topic)->add_to_page(*this, sections);
  }
  return sections;
}

std::optional<double> amount_in(const std::optional<Profile>& profile) {
  if (!profile) return std::nullopt;
  return profile->total().amount;
}

std::optional<double> samples_in(const std::optional<Profile>& profile) {
  if (!profile) return std::nullopt;
  return static_cast<double>(profile->total().samples);
}

}  // namespace pvanalyze

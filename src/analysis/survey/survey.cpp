#include "pvanalyze/analysis/survey/survey.h"

#include <algorithm>

#include "pvanalyze/analysis/survey/subject.h"
#include "pvanalyze/base/ranking.h"

namespace pvanalyze {

Survey::Survey(Dispatcher& events, const TraceHeader& header, const std::vector<const Subject*>& subjects)
    : events_(events),
      header_(header),
      census_(events),
      coverage_(events, census_),
      process_table_(events),
      runtimes_(events),
      sites_(events) {
  for (const Subject* const subject : subjects) {
    if (subject->join != nullptr) subjects_parts_.push_back(&subject->join(*this));
  }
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
  for (const ProcessId id : census_.processes()) processes_.push_back(process_table_[id]);
  rank_by(processes_, [this](const Process& process) {
    std::optional<double> work;
    for (const auto& [type, part] : parts_) work = std::max(work, part->work_of(process.id));
    return work;
  });
  if (!processes_.empty()) runtime_ = runtimes_[processes_.front().id];
  for (const auto& [type, part] : parts_) part->finish(*this);
}

bool Survey::none_happened(const Subject& subject) const {
  return !census_.has_seen(subject.topic->is_about) && coverage_.has_recorded(*subject.topic, subject.signs);
}

Digest Survey::digest() const {
  Digest digest;
  digest.figures.push_back({"Duration", fixed(window_ms() / 1000, 2, " s"), counted(event_count(), "event")});
  for (const SurveyPart* const part : subjects_parts_) part->add_to_digest(*this, digest);
  return digest;
}

std::vector<PageSection> Survey::page_sections() const {
  std::vector<PageSection> sections;
  for (const SurveyPart* const part : subjects_parts_) part->add_to_page(*this, sections);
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

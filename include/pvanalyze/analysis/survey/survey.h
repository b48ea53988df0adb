// Every subject's analyzers in one pass, for the commands that look at a trace as a whole.
// A survey covers the window, and all selected processes together.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>
#include <vector>

#include "pvanalyze/analysis/events/event_census.h"
#include "pvanalyze/analysis/processes/processes.h"
#include "pvanalyze/analysis/processes/runtime_analyzer.h"
#include "pvanalyze/analysis/stacks/call_sites.h"
#include "pvanalyze/analysis/survey/coverage.h"
#include "pvanalyze/analysis/survey/figures.h"
#include "pvanalyze/analysis/survey/topic.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

class Survey;
struct Subject;

// A word on how the process ran or was recorded, such as its GC mode.
struct Trait {
  std::string_view key;  // in JSON
  std::string_view label;
  std::optional<std::string> value;
  std::optional<std::string> words;  // for text, if the value alone says too little
};

// A section of the summary's page.
struct PageSection {
  std::string title;
  std::vector<Chart> charts;
  const Profile* flame_graph = nullptr;
  std::vector<Fact> facts;
  std::optional<FigureTable> table;  // a section with one comes before the others
};

// What the subjects say about one trace. Each leaves out what the trace has no events for.
struct Digest {
  std::vector<Trait> traits;
  std::vector<Fact> figures;
};

// A subject's analyzers in a survey, and their results. Its constructor takes the Survey.
class SurveyPart : Analyzer {
 public:
  virtual ~SurveyPart() = default;

  // After the pass. The parts that its constructor asked for have been finished before.
  virtual void finish(const Survey& /*survey*/) {}

  // After the pass, and before `finish`. It ranks the processes.
  virtual std::optional<double> work_of(ProcessId /*process*/) { return std::nullopt; }

  virtual void add_to_digest(const Survey& /*survey*/, Digest& /*digest*/) const {}
  virtual void add_to_page(const Survey& /*survey*/, std::vector<PageSection>& /*sections*/) const {}
};

class Survey : Analyzer {
 public:
  Survey(Dispatcher& events, const TraceHeader& header, const std::vector<const Subject*>& subjects);

  // For the constructors of parts.

  Dispatcher& events() { return events_; }
  const TraceHeader& header() const { return header_; }
  CallSites& sites() const { return sites_; }

  // The part of that type, which is made if it is not there yet. So subjects share their analyzers.
  template <class Part>
  Part& join() {
    if (find_part(typeid(Part)) == nullptr) {
      auto part = std::make_unique<Part>(*this);
      parts_.emplace_back(typeid(Part), std::move(part));
    }
    return static_cast<Part&>(*find_part(typeid(Part)));
  }

  // Call it once, after the pass. All that follows is for then.
  void finish(const PassReport& report);

  template <class Part>
  const Part& part() const {
    return static_cast<const Part&>(*find_part(typeid(Part)));
  }

  const Window& window() const { return events_.window(); }
  std::launch launch_policy() const { return events_.launch_policy(); }
  const PassReport& pass() const { return pass_; }
  double window_ms() const { return window().length_within(pass_.duration_ms); }
  double per_second(double amount) const { return window_ms() > 0 ? 1000 * amount / window_ms() : 0; }
  double percent_of_time(double time_ms) const { return percent_of(time_ms, window_ms()); }

  uint64_t event_count() const { return census_.total(); }
  const EventCensus& census() const { return census_; }  // of the window
  const Coverage& coverage() const { return coverage_; }
  // Whether the trace has such events, in the window or not.
  bool has_recorded(const Topic& topic) const { return coverage_.has_events_of(topic); }
  // Whether the subject is known to have been recorded, and yet has no event in the window.
  bool none_happened(const Subject& subject) const;
  const std::vector<Process>& processes() const { return processes_; }  // the busiest first
  const Runtime& runtime() const { return runtime_; }                   // of the first process

  Digest digest() const;
  std::vector<PageSection> page_sections() const;

 private:
  SurveyPart* find_part(std::type_index type) const;

  Dispatcher& events_;
  const TraceHeader& header_;
  EventCensus census_;
  Coverage coverage_;
  ProcessTable process_table_;
  RuntimeAnalyzer runtimes_;
  mutable CallSites sites_;  // It finds each name when that is first asked for.
  std::vector<std::pair<std::type_index, std::unique_ptr<SurveyPart>>> parts_;
  std::vector<const SurveyPart*> subjects_parts_;  // in the order of the subjects

  PassReport pass_;
  std::vector<Process> processes_;
  Runtime runtime_;
};

template <class Part>
SurveyPart& join_survey(Survey& survey) {
  return survey.join<Part>();
}

// For metrics. Each is nothing without the profile.
std::optional<double> amount_in(const std::optional<Profile>& profile);
std::optional<double> samples_in(const std::optional<Profile>& profile);

}  // namespace pvanalyze

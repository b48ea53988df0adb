// A subject on the time axis of an export, beside the stacks of the threads.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/survey/figures.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

class TimeAxis {
 public:
  struct Interval {
    ProcessId process{};
    std::string name;
    double start_ms = 0;
    double end_ms = 0;
    std::vector<Member> details;  // which a viewer shows on a click
  };

  // A time in which the whole process stood still. Pauses must not overlap.
  virtual void add_pause(const Interval& pause) = 0;

  // Work that may overlap other work. Give them in order of their starts.
  virtual void add_activity(std::string_view category, const Interval& activity) = 0;

  // A point of the curve of that name. The value's key is its unit.
  virtual void add_point(ProcessId process, std::string_view curve, double time_ms, const Member& value) = 0;

 protected:
  ~TimeAxis() = default;
};

// Its constructor takes the Dispatcher.
class TimeAxisAnalyzer : Analyzer {
 public:
  virtual ~TimeAxisAnalyzer() = default;

  // Called once, after the pass.
  virtual void draw(TimeAxis& axis, double duration_ms) = 0;
};

template <class Type>
std::unique_ptr<TimeAxisAnalyzer> make_time_axis(Dispatcher& events) {
  return std::make_unique<Type>(events);
}

}  // namespace pvanalyze

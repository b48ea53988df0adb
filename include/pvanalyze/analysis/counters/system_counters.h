// Gives the readings that `collect` took from the operating system the form of a meter's values.
#pragma once

#include <functional>
#include <string_view>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/schema/libraries/counter_events.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

inline constexpr std::string_view system_counters_source = "Operating system";

class SystemCounters : Analyzer {
 public:
  using Listener = std::function<void(const Event&, const libraries::CounterValue&)>;

  // The listener hears of the values in the window.
  SystemCounters(Dispatcher& events, Listener listener);

 private:
  struct Series {
    const char* name;
    const char* unit;
    const char* description;
  };

  void tell_level(const Event& event, const Series& series, double level);
  void tell_change(const Event& event, const Series& series, double total);
  void tell(const Event& event, const Series& series, libraries::CounterValue value);

  const Window& window_;
  Listener listener_;
  OrderedMap<ProcessId, HashMap<std::string, double>> totals_;  // by name, as last read
};

}  // namespace pvanalyze

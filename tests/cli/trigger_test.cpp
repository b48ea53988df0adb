#include "pvanalyze/analysis/triggers/firing.h"
#include "support/check.h"
#include "support/stored_events.h"

namespace pvanalyze::test {
namespace {

// Four quiet seconds with a throw in each, and then one with a hundred of another type.
Buffer storm_before_a_trigger() {
  const TraceSpec spec;
  RuntimeTrace trace(spec);
  for (int second = 0; second < 5; ++second)
    trace.thrown(1000 * second + 500, "System.FormatException", "as ever");
  for (int step = 0; step < 100; ++step) trace.thrown(4001 + 10 * step, "App.<b>Overload", "full");
  const Firing firing{"counter:queue<-5", 5000, 4500, -7.5, "queue was -7.5"};
  store(trace, 5200, firing.to_stored({{}, spec.start_ticks, spec.ticks_per_second}));
  return trace.finish();
}

}  // namespace

TEST_CASE("a summary opens with the trigger, and with what differed before it", "[triggers]") {
  const Buffer trace = storm_before_a_trigger();
  const Document trigger = json_of(trace, "summary")["trigger"];
  CHECK(keys_of(trigger) == "condition timeMs value description fromMs changes");
  CHECK(
      (real(trigger["timeMs"]) == 5000 && real(trigger["value"]) == -7.5 && real(trigger["fromMs"]) == 4000));
  CHECK(real(row_with(trigger["changes"], "name", "Overload")["atTrigger"]) == about(100, 0.1));
  CHECK(real(row_with(trigger["changes"], "name", "exceptions.count")["usual"]) == about(1, 0.01));
  CHECK_THAT(column(trigger["changes"], "name"), !has("FormatException"));
  CHECK_THAT(run(trace, "summary").out,
             has("===\n\nTrigger: counter:queue<-5 at 5000.0 ms: queue was -7.5\n"));
  CHECK_THAT(run(trace, "summary --format html").out,
             has("Trigger: counter:queue&lt;-5") && !has("<b>Overload"));
  CHECK(json_of(trace, "info")["trigger"]["condition"] == "counter:queue<-5");
  CHECK(json_of("summary gc-net10")["trigger"].is_null());
}

}  // namespace pvanalyze::test

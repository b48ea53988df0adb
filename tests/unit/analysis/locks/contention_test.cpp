#include "support/check.h"
#include "support/service_trace.h"

namespace pvanalyze::test {

TEST_CASE("a wait without an end is noted only for the activity that waited", "[contention]") {
  ServiceTrace trace;
  const Stack stack{trace.method("App.Orders", "Find")};
  trace.request({1, 1}, 1, 20, "/quick");
  trace.start_request({1, 2}, 30, "/stuck", 2);
  trace.begin_wait(31, 2, 0x70, 1, stack);
  trace.stop_request({1, 2}, 50, 3);
  const Buffer file = trace.finish();
  CHECK_THAT(run(file, "contention --activity /stuck").err, has("no end for 1 wait"));
  CHECK_THAT(run(file, "contention --activity /quick").err, !has("no end for"));
}

}  // namespace pvanalyze::test

#include <numeric>

#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

// Plays a profile's events as the viewer does. Returns the time during which any frame is open.
double play_speedscope_profile(const Document& profile, size_t frame_count) {
  std::vector<std::pair<size_t, double>> open;
  double now = real(profile["startValue"]);
  double busy = 0;
  bool is_sound = true;
  for (const Document& event : profile["events"]) {
    const auto frame = event["frame"].get<size_t>();
    is_sound = is_sound && real(event["at"]) >= now && frame < frame_count;
    now = real(event["at"]);
    if (event["type"] == "O") {
      open.emplace_back(frame, now);
      continue;
    }
    constexpr double sliver_ms = 0.1;
    is_sound = is_sound && open.at(open.size() - 1).first == frame && now - open.back().second > sliver_ms;
    if (open.size() == 1) busy += now - open.back().second;
    open.pop_back();
  }
  CHECK(is_sound);
  CHECK(open.empty());
  CHECK(now <= real(profile["endValue"]));
  return busy;
}

}  // namespace

TEST_CASE("Spin comes first and Checkout splits 60 to 30 to 10", "[cpustacks]") {
  const std::string name = GENERATE("cpu-net8", "cpu-net9", "cpu-net10");
  const Document rows = json_of("cpustacks --top 0 " + name)["items"];
  CHECK(rows[0]["name"] == "Shop!Shop.Pricing.Engine.Spin(int32)");
  CHECK(real(rows[0]["exclusivePercent"]) > 90);
  const double checkout_ms = real(row_with(rows, "name", "Engine.Checkout")["inclusiveMs"]);
  CHECK(checkout_ms == within_percent(2000, 2));
  for (const auto& [method, percent] : {std::pair{"Discounts", 60}, {"Taxes", 30}, {"Größe", 10}}) {
    CHECK(100 * real(row_with(rows, "name", method)["inclusiveMs"]) / checkout_ms == about(percent, 1));
  }
}

// These figures pin the rules of analysis/cpu against change. cpu_truth_test.cpp holds the rules against the
// kernel's own figures.
TEST_CASE("running and waiting time are those of the documented rules", "[cpustacks]") {
  struct Row {
    std::string trace;
    int samples;
    int running;
    double running_ms;
    double waiting_ms;
  };
  for (const Row& row : std::vector<Row>{{"cpu-net10", 6792, 1747, 2099.6, 6061.1},
                                         {"cpu-net9", 6960, 1772, 2072.8, 6056.0},
                                         {"cpu-net8", 7045, 1791, 2070.0, 6050.9}}) {
    CAPTURE(row.trace);
    const Document cpu = json_of("cpustacks " + row.trace);
    CHECK(cpu["totalSamples"] == row.running);
    CHECK(real(cpu["totalCpuTimeMs"]) == about(row.running_ms, 0.06));
    CHECK(real(cpu["waitingMs"]) == about(row.waiting_ms, 0.06));
    CHECK(json_of("stacks --stack-source threadtime " + row.trace)["totalSamples"] == row.samples);
    CHECK(json_of("info " + row.trace)["processes"][0]["cpuMs"] == cpu["totalCpuTimeMs"]);
  }
}

TEST_CASE("threads that only wait have next to no running time", "[cpustacks]") {
  const std::string name = GENERATE("waits-net8", "waits-net10");
  const Buffer trace = real_trace(name);
  const Document truth = truth_of(name);
  for (const Document& thread : truth["threads"]) {
    const std::string role = text(thread["name"]);
    if (!role.starts_with("wait-")) continue;
    CAPTURE(name, role);
    const Document cpu = json_of(trace, "cpustacks --tid " + thread["id"].dump());
    CHECK(real(cpu["totalCpuTimeMs"]) < 0.05 * real(cpu["waitingMs"]));
  }
  CHECK_THAT(run(trace, "cpustacks").err, has("waiting on a guess") && has("Waits.OpaqueCall"));
}

TEST_CASE("generic and dynamic and deeply recursive code is named", "[cpustacks]") {
  const std::string names = column(json_of("cpustacks stacks-net10 --top 0")["items"], "name");
  CHECK_THAT(names, has("Cache`1[System.Int32].Warm") && has("Cache`1[System.__Canon].Warm"));
  CHECK_THAT(names, has("dynamicClass.Emitted") && has("[truncated stack]"));
  CHECK(json_of("cpustacks stacks-net10 --group-by namespace")["items"][0]["name"] == "Shop.Pricing");
  CHECK(json_of("cpustacks stacks-net10 --group-by module")["items"][0]["name"] == "Shop");
}

TEST_CASE("the call tree has three views", "[calltree]") {
  const Document neighbours = json_of("calltree cpu-net10 --caller-callee Engine.Checkout");
  CHECK(column(neighbours["callees"], "name") ==
        "Shop!Shop.Pricing.Engine.Discounts() Shop!Shop.Pricing.Engine.Taxes() "
        "Shop!Shop.Pricing.Engine.Größe()");
  CHECK_THAT(run("calltree cpu-net10 --caller-callee Engine").err, has("matches 5 frames"));
  CHECK_THAT(run("calltree cpu-net10 --hot-path").out, has("🎯 Engine.Discounts()"));
  CHECK_THAT(run("calltree cpu-net10 --depth 0 --min-percent 20").out, has("Taxes") && !has("Größe"));
  CHECK_THAT(run("calltree cpu-net10").out, has("Waiting time left out: 6061.1 ms") && !has("Checkout"));
}

TEST_CASE("a SpeedScope export nests strictly and has each thread and all of them", "[speedscope]") {
  const std::string line = "cpustacks cpu-net10 --stack-source " + std::string(GENERATE("cpu", "threadtime"));
  const Document file = run(line + " --format speedscope --output -").json();
  const Document& profiles = file["profiles"];
  const double total_ms = real(json_of(line)["totalCpuTimeMs"]);
  std::vector<double> busy_ms;
  for (const Document& profile : profiles) {
    busy_ms.push_back(play_speedscope_profile(profile, file["shared"]["frames"].size()));
  }
  CHECK(profiles.back()["name"] == "All threads (merged)");
  CHECK(busy_ms.back() == about(total_ms, 0.01));
  CHECK(std::accumulate(busy_ms.begin(), busy_ms.end() - 1, 0.0) == about(total_ms, 0.02));
  CHECK(std::is_sorted(busy_ms.rbegin() + 1, busy_ms.rend()));
  CHECK((line.ends_with("cpu") || profiles.size() >= 5));
}

TEST_CASE("Reserve throws 120 times and is the leaf of its stacks", "[exceptions]") {
  const Document top = json_of("cpustacks exceptions-net10 --stack-source exceptions")["items"][0];
  CHECK(top["name"] == "Shop!Shop.Program.Reserve(int32)");
  CHECK(top["exclusive"] == 120);
  CHECK_FALSE(top.contains("exclusiveMs"));
  CHECK(json_of("calltree exceptions-net10 --stack-source exceptions --type NullRef")["total"] == 30);
  CHECK(json_of("exceptions exceptions-net10 --stacks")["exceptions"][0]["stack"][0] == top["name"]);
  CHECK(json_of("events exceptions-net10 --type Exception/Start --stacks")[0]["stack"][0] == top["name"]);
}

TEST_CASE("all 99 waits are in the lambda of Locks", "[contention]") {
  const Document report = json_of("contention locks-net10");
  CHECK(report["totalWaits"] == truth_of("locks-net10")["lockContentions"]);
  CHECK(row_with(report["methods"], "name", "<Locks>b__0")["waits"] == 99);
  CHECK(report["locks"].size() == 1);
  CHECK(report["locks"][0]["owners"].size() == 4);
  const Document stacks = json_of("cpustacks locks-net10 --stack-source contention");
  CHECK(real(stacks["items"][0]["exclusiveMs"]) == about(real(report["totalWaitMs"]), 0.01));
}

TEST_CASE("a method named like markup stays text in both pages", "[html]") {
  RuntimeTrace trace;
  trace.samples(0, 300, 1, {trace.method("App", "</script><b>Bold")});
  for (const std::string command : {"cpustacks", "summary"}) {
    CHECK_THAT(run(trace.finish(), command + " --format html").out, has("\\u003cb>Bold") && !has("<b>Bold"));
  }
}

}  // namespace pvanalyze::test

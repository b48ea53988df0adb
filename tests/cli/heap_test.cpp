// The heap command, on real snapshots and on made ones.
#include <algorithm>

#include "support/check.h"
#include "support/files.h"
#include "support/heap_trace.h"

namespace pvanalyze::test {
namespace {

using Holders = std::vector<std::string>;

Document heap_type(const Document& result, const std::string& name) {
  for (const Document& row : result["types"]) {
    if (row["name"] == name) return row;
  }
  FAIL("no type " << name << " in " << result.dump());
  return {};
}

Holders holders_of(const Document& result, const std::string& name, const std::string& key = "heldBy") {
  return heap_type(result, name)[key].get<Holders>();
}

// Types `first` to `first + 3` are named A to D.
HeapTrace lettered_heap(const TraceSpec& spec = {}, uint64_t first = 1) {
  HeapTrace trace(spec);
  for (const char* const name : {"A", "B", "C", "D"}) trace.name_type(first++, name);
  return trace;
}

// The static field holds an A, which holds so many of B. Returns the number of the next object.
size_t add_held_objects(HeapTrace& trace, std::string_view field, size_t first, size_t count,
                        uint64_t type_a = 1) {
  std::vector<size_t> held;
  for (size_t index = 0; index < count; ++index) held.push_back(first + 1 + index);
  trace.static_field(field, trace.object(type_a, 10, held));
  for (size_t index = 0; index < count; ++index) trace.object(type_a + 1, 100);
  return first + 1 + count;
}

}  // namespace

TEST_CASE("two real snapshots give the leak that the program planted", "[heap]") {
  const Document truth = truth_of("clinic-leak-net10");
  const Document result = json_of("heap clinic-leak-after-net10 --base clinic-leak-before-net10 --top 5");
  const Document visits = heap_type(result, text(truth["leak"]["type"]));
  CHECK(visits["countChange"] == truth["leak"]["growth"]);
  CHECK(visits["count"] == 7000);
  CHECK(visits["bytes"] == 224'000);
  CHECK(visits["retainedBytes"] == 1'792'000);
  CHECK(visits["heldBy"].get<Holders>() ==
        Holders{"Clinic.Visit[]", "System.Collections.Generic.List`1[Clinic.Visit]", "static Archive"});
  CHECK(column(result["snapshots"], "whole") == "true true");
  CHECK(result["warnings"].empty());
  CHECK(json_of("summary clinic-leak-after-net10")["metrics"]["heap.live"] ==
        result["snapshots"][1]["bytes"]);
}

TEST_CASE("a real snapshot that overflowed its buffer gives counts and no paths", "[heap]") {
  const Result result = run("heap clinic-leak-lost-net10 --strict --format json");
  CHECK(result.code == 3);
  CHECK_THAT(column(result.json()["warnings"], "code"), has("incompleteSnapshot"));
  CHECK(result.json()["snapshots"][0]["objects"] == 12'048);
  CHECK(result.json()["snapshots"][0]["whole"] == false);
  CHECK(result.json()["types"][0]["retainedBytes"].is_null());
  CHECK(result.json()["types"][0]["heldBy"].is_null());
  CHECK(json_of("summary clinic-leak-lost-net10")["metrics"]["heap.live"].is_null());
}

TEST_CASE("the loss of any event makes a snapshot incomplete", "[heap]") {
  using Lost = std::pair<uint32_t, uint32_t>;  // an event's id and index
  const Lost lost =
      GENERATE(Lost{18, 0}, Lost{18, 1}, Lost{18, 2}, Lost{19, 0}, Lost{19, 2}, Lost{16, 0}, Lost{2, 0});
  CAPTURE(lost.first, lost.second);
  HeapTrace trace = lettered_heap();
  trace.drop(lost.first, lost.second);
  trace.begin();
  for (size_t object = 0; object < 9; ++object) trace.root(trace.object(1, 10, {(object + 1) % 9}), 0);
  trace.end();
  const Document result = json_of(trace.finish(), "heap");
  CHECK(column(result["snapshots"], "whole") == "false");
  CHECK(column(result["warnings"], "code") == "incompleteSnapshot");
}

TEST_CASE("after a loss that left no gap, nobody can tell whether a snapshot is whole", "[heap]") {
  HeapTrace trace = lettered_heap();
  trace.begin();
  add_held_objects(trace, "Field", 0, 2);
  trace.lose_an_event();
  trace.end();
  const Document result = json_of(trace.finish(), "heap");
  CHECK(result["snapshots"][0]["whole"].is_null());
  CHECK(column(result["warnings"], "code") == "lostEvents");
}

TEST_CASE("a static field wins over other roots, and a weak handle is none", "[heap]") {
  HeapTrace trace = lettered_heap({.pointer_size = GENERATE(uint8_t{4}, uint8_t{8})});
  trace.begin();
  trace.static_field("<Cache>k__BackingField", trace.object(1, 10, {1}));
  trace.root(trace.object(2, 20), 0);
  trace.root(trace.object(3, 40), 2, 2);
  trace.root(trace.object(4, 80), 2, 1);
  trace.end();
  const Document result = json_of(trace.finish(), "heap");
  CHECK(holders_of(result, "B") == Holders{"A", "static Cache"});
  CHECK(heap_type(result, "A")["retainedBytes"] == 10);
  CHECK(holders_of(result, "C").empty());
  CHECK(holders_of(result, "D") == Holders{"pinned handle"});
}

TEST_CASE("what lies among the named statics is a static of a generic class", "[heap]") {
  HeapTrace trace = lettered_heap();
  trace.name_type(9, "System.Object[]");
  trace.begin();
  for (const char* const field : {"W", "X", "Y", "Z"}) trace.static_field(field, trace.object(1, 10));
  trace.root(trace.object(9, 80, {0, 1, 2, 3, trace.object(2, 10)}), 2);
  trace.root(trace.object(9, 80, {0, trace.object(3, 10)}), 2);  // the program's own
  trace.end();
  const Document result = json_of(trace.finish(), "heap");
  CHECK(holders_of(result, "B") == Holders{"static of a generic class"});
  CHECK(holders_of(result, "C") == Holders{"System.Object[]", "strong handle"});
}

TEST_CASE("what describes events to the recording is no growth", "[heap]") {
  HeapTrace trace = lettered_heap();
  trace.name_type(9, "EventMetadata[]");
  trace.begin();
  add_held_objects(trace, "Leaking", 0, 1);
  trace.end();
  trace.begin();
  add_held_objects(trace, "Leaking", 0, 2);
  trace.static_field("Log", trace.object(9, 1000, {trace.object(2, 5000)}));
  trace.end();
  const Result result = run(trace.finish(), "heap --format json");
  CHECK(column(result.json()["types"], "name") == "B A EventMetadata[]");
  CHECK(column(result.json()["types"], "retainedBytesChange") == "100 100 0");
  CHECK(heap_type(result.json(), "B")["count"] == 3);
  CHECK(holders_of(result.json(), "B", "retainedBy") == Holders{"A", "static Leaking"});
  CHECK_THAT(result.err, has("leave out 6.00 KB"));
}

TEST_CASE("zeros in place of references make a snapshot incomplete", "[heap]") {
  Buffer file = real_trace("clinic-leak-after-net10");
  const Document event = json_of(file, "events --type BulkEdge --limit 1").at(0);
  const Buffer targets = Payload()
                             .u64(std::stoull(text(event["payload"]["Values"][0]["Value"]), nullptr, 16))
                             .u32(0)
                             .u64(std::stoull(text(event["payload"]["Values"][1]["Value"]), nullptr, 16))
                             .bytes();
  const auto found = std::search(file.begin(), file.end(), targets.begin(), targets.end());
  REQUIRE(found != file.end());
  std::fill_n(found, 4096, 0);
  CHECK_THAT(run(file, "heap").err, has("is incomplete") && has("the file is damaged"));
}

TEST_CASE("an object may have over 4 GB", "[heap]") {
  HeapTrace trace = lettered_heap();
  trace.begin();
  trace.static_field("Huge", trace.object(1, 24, {trace.object(2, 5'000'000'000)}));
  trace.end();
  CHECK(heap_type(json_of(trace.finish(), "heap"), "A")["retainedBytes"] == 5'000'000'024);
}

TEST_CASE("the key of a dependent handle holds its value", "[heap]") {
  HeapTrace trace = lettered_heap();
  trace.begin();
  trace.static_field("Key", trace.object(1, 10), 1);
  trace.dependent_handle(0, trace.object(2, 20));
  trace.end();
  const Document result = json_of(trace.finish(), "heap");
  CHECK(holders_of(result, "B") == Holders{"A", "thread-static Key"});
  CHECK(heap_type(result, "A")["retainedBytes"] == 30);
}

TEST_CASE("a long chain has one short path", "[heap]") {
  constexpr size_t links = 3000;
  const size_t period = GENERATE(1U, 2U, 3U);
  HeapTrace trace = lettered_heap();
  trace.begin();
  for (size_t link = 0; link < links; ++link) trace.object(1 + link % period, 10, {link + 1});
  trace.object(4, 10);
  trace.static_field("Head", 0);
  trace.end();
  const Document result = json_of(trace.finish(), "heap");
  CHECK(holders_of(result, "D").size() == period + 1);
  CHECK(heap_type(result, "A")["retainedBytes"] == 10 * (links + 1));
}

TEST_CASE("a path of too many types keeps its root", "[heap]") {
  HeapTrace trace = lettered_heap();
  trace.begin();
  for (size_t link = 0; link < 48; ++link) trace.object(100 + link, 10, {link + 1});
  trace.object(1, 10);
  trace.static_field("Head", 0);
  trace.end();
  CHECK(holders_of(json_of(trace.finish(), "heap --type A --top 0"), "A") == Holders{"...", "static Head"});
}

TEST_CASE("growth is put down to the path that gained, not to the commonest", "[heap]") {
  HeapTrace trace = lettered_heap();
  for (const size_t leaked : {1U, 2U, 5U}) {
    trace.begin();
    add_held_objects(trace, "Leaking", add_held_objects(trace, "Steady", 0, 20), leaked);
    trace.end();
  }
  const Buffer file = trace.finish();
  const Document result = json_of(file, "heap");
  CHECK(result["snapshots"].size() == 3);
  CHECK(heap_type(result, "B")["countChange"] == 4);
  CHECK(heap_type(result, "A")["retainedBytesChange"] == 400);
  CHECK(holders_of(result, "B") == Holders{"A", "static Steady"});
  CHECK(holders_of(result, "B", "retainedBy") == Holders{"A", "static Leaking"});
  CHECK_THAT(run(file, "heap").out, has("5 of them held by static Leaking > A"));
  CHECK(heap_type(json_of(file, "heap --from 1500"), "B")["countChange"] == 3);
  CHECK(heap_type(json_of(file, "heap --to 1500"), "B")["countChange"].is_null());
}

TEST_CASE("an array that grows is found among many that do not", "[heap]") {
  HeapTrace trace = lettered_heap();
  for (const uint64_t size : {100U, 900U}) {
    trace.begin();
    const size_t list = add_held_objects(trace, "Steady", 0, 20);
    trace.static_field("Samples", trace.object(1, 10, {list + 1}));
    trace.object(2, size);
    trace.end();
  }
  const Document result = json_of(trace.finish(), "heap");
  CHECK(heap_type(result, "B")["countChange"] == 0);
  CHECK(holders_of(result, "A", "retainedBy") == Holders{"static Samples"});
  CHECK(holders_of(result, "B", "retainedBy") == Holders{"A", "static Samples"});
}

TEST_CASE("types are matched by id within a process, and by name between two", "[heap]") {
  const Scratch folder;
  const auto save = [&folder](const std::string& name, HeapTrace trace, size_t count, uint64_t type_a) {
    trace.begin();
    add_held_objects(trace, "Field", 0, count, type_a);
    trace.end();
    folder.put(name, trace.finish());
  };
  save("base", lettered_heap(), 2, 1);
  save("unnamed", HeapTrace(), 5, 1);
  save("restarted", lettered_heap({}, 2), 5, 2);  // The same PID, and A has the id that B had.
  const auto compare = [&folder](const std::string& name) {
    return run("heap " + folder.quoted(name) + " --format json --base " + folder.quoted("base"));
  };
  CHECK(heap_type(compare("unnamed").json(), "B")["countChange"] == 3);
  CHECK(compare("unnamed").err.empty());
  CHECK(heap_type(compare("restarted").json(), "B")["countChange"] == 3);
  CHECK_THAT(compare("restarted").err, has("matched by name"));

  const Document alone = json_of("heap " + folder.quoted("unnamed"));
  CHECK(column(alone["types"], "name") == "Type(0x1) Type(0x2)");
  CHECK(column(alone["warnings"], "code") == "unnamedTypes");
  CHECK(run("heap clinic-leak-after-net10 --base " + folder.quoted("base") + " --output " +
            folder.quoted("base"))
            .code == 1);
}

TEST_CASE("two types of one name stay apart", "[heap]") {
  HeapTrace trace;
  trace.name_type(1, "Node");
  trace.name_type(2, "Node");
  trace.begin();
  add_held_objects(trace, "Field", 0, 3);
  trace.end();
  CHECK(column(json_of(trace.finish(), "heap")["types"], "count") == "1 3");
}

TEST_CASE("a snapshot with a byte changed gives an answer or a refusal", "[heap]") {
  HeapTrace trace = lettered_heap();
  for (const size_t count : {1U, 2U}) {
    trace.begin();
    trace.root(add_held_objects(trace, "Field", 0, count) - 1, 0);
    trace.dependent_handle(1, 0);
    trace.end();
  }
  const Buffer file = trace.finish();
  const std::string line = "heap --format json";
  for (size_t at = 0; at < file.size(); at += 3) {
    Buffer changed = file;
    changed[at] ^= 0x81;
    CAPTURE(at);
    REQUIRE(keeps_the_contract(line, run(changed, line)));
  }
}

TEST_CASE("heap says what to do without a snapshot", "[heap]") {
  const Result none = run("heap gc-net10 --format json");
  CHECK(none.code == 0);
  CHECK(none.json()["types"].empty());
  CHECK_THAT(none.err, has("--profile heap"));
  const Result no_base = run("heap clinic-leak-after-net10 --base gc-net10");
  CHECK(no_base.code == 2);
  CHECK_THAT(no_base.err, has("holds no heap snapshot"));
  CHECK_THAT(run("heap clinic-leak-after-net10 --type Nonesuch").err, has("no type has 'Nonesuch'"));
}

TEST_CASE("a heap that fills up in its first seconds is no leak", "[heap]") {
  for (const std::string name : {"killed-net10", "loaded-net10", "linux-mixed-net10"}) {
    CAPTURE(name);
    CHECK_THAT(column(json_of("summary " + name)["findings"], "code"), !has("heapGrowth"));
  }
}

TEST_CASE("summary finds a leak from GC events alone, and leads to two snapshots", "[heap]") {
  const Document finding = row_with(json_of("summary web-leaking-net10")["findings"], "code", "heapGrowth");
  CHECK_THAT(text(finding["evidence"]), has("to 27.2"));
  CHECK_THAT(finding.dump(), has("collect -p 5939 --profile heap") && has("--base"));
  for (const std::string healthy : {"web-attach-net10", "gc-net10", "datas-net10"})
    CHECK_THAT(column(json_of("summary " + healthy)["findings"], "code"), !has("heapGrowth"));
}

}  // namespace pvanalyze::test

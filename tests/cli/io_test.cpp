#include "support/check.h"
#include "support/windows_trace.h"

namespace pvanalyze::test {

TEST_CASE("io lists disk operations and file calls by file", "[cli][etl]") {
  const Buffer file = etl_of_everything();
  const Document io = json_of(file, "io");
  CHECK(column(io["files"], "name") == R"(C:\App\orders.db C:\native.log)");
  CHECK(io["diskTotal"] ==
        Document{{"reads", 1}, {"writes", 1}, {"readBytes", 4096}, {"writtenBytes", 65536}, {"totalMs", 7}});
  CHECK(io["fileCalls"].at(0) == Document{{"name", R"(C:\App\orders.db)"},
                                          {"reads", 1},
                                          {"writes", 0},
                                          {"readBytes", 4096},
                                          {"writtenBytes", 0},
                                          {"totalMs", 12}});
  CHECK(json_of(file, "io --top 1")["diskTotal"] == io["diskTotal"]);
  CHECK_THAT(run(file, "io").out, has("=== Disk I/O ===") && has("=== File Calls ===") && has("orders.db"));
}

TEST_CASE("io names the files of a window or a process by events outside it", "[cli][etl]") {
  const Buffer file = etl_of_everything();
  CHECK(column(json_of(file, "io --process Native")["files"], "name") == R"(C:\native.log)");
  CHECK(column(json_of(file, "io --to 53")["files"], "name") == R"(C:\App\orders.db)");
}

TEST_CASE("io follows a file key from one file to the next", "[cli][etl]") {
  WindowsTrace trace;
  const auto write = [&](double ms, uint32_t bytes) {
    trace.disk(trace.at(ms, 4, 8), kernel::disk_write, 0x500, bytes, 1);
  };
  write(1, 400);
  trace.file_name(trace.at(2), 35, 0x500, "deleted");
  write(3, 300);
  trace.file_name(trace.at(4), 32, 0x500, "created");
  write(5, 200);
  trace.file_call(trace.at(6, 4, 8), kernel::file_write, 1, 0x500, 50);
  trace.kernel(trace.at(7, 4, 8), {kernel::Group::file, 64}, 3,
               Payload().u64(2).u64(0x601).u32(8).zeros(12).text("opened"));
  trace.file_call(trace.at(8, 4, 8), kernel::file_write, 1, 0x600, 40);
  const Document io = json_of(trace.finish(), "io");
  CHECK(column(io["files"], "name") == "deleted (unknown file) created");
  CHECK(column(io["files"], "writtenBytes") == "400 300 200");
  CHECK(column(io["fileCalls"], "name") == "created opened");
  CHECK(io["fileCallTotal"]["totalMs"].is_null());
}

TEST_CASE("io says what records its events", "[cli][etl]") {
  const Result result = run("io gc-net10 --format json");
  CHECK(result.json().dump() ==
        R"({"diskTotal":null,"files":[],"fileCallTotal":null,"fileCalls":[],"warnings":[]})");
  CHECK_THAT(result.err, has("PerfView collect") && !has("dotnet-trace"));
}

TEST_CASE("io shortens a long path at its start", "[cli][etl]") {
  WindowsTrace trace;
  trace.file_name(trace.at(1), 32, 0x500, "C:\\" + std::string(200, 'x') + "\\orders.db");
  trace.disk(trace.at(2, 4, 8), kernel::disk_write, 0x500, 400, 1);
  CHECK_THAT(run(trace.finish(), "io").out, has("  ...xxx") && has("xxx\\orders.db\n"));
}

}  // namespace pvanalyze::test

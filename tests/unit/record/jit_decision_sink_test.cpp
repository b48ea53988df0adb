// A real trace of a program's start goes through the sink, as it would while it is recorded.
#include "pvanalyze/record/jit_decision_sink.h"

#include "pvanalyze/record/runtime_stream.h"
#include "support/buffer_writer.h"
#include "support/check.h"
#include "support/files.h"
#include "support/read_back.h"

namespace pvanalyze::test {
namespace {

Buffer with_short_decisions(const Buffer& trace) {
  Buffer file;
  record::TraceWriter writer = writer_into(file);
  record::JitDecisionSink sink(writer);
  record::StreamSplitter().take(trace, sink);
  sink.end(true);
  return file;
}

}  // namespace

TEST_CASE("shortened decisions of the JIT give the same reports from a smaller file", "[record]") {
  const Buffer whole = real_trace("jit-net10");
  const Buffer shortened = with_short_decisions(whole);
  CHECK(shortened.size() < whole.size());
  for (const std::string line : {"jitstats --top 0", "jitstats --from 60 --to 120", "cpustacks"}) {
    CAPTURE(line);
    CHECK(run(shortened, line + " --strict").out == run(whole, line + " --strict").out);
  }
  CHECK(json_of(shortened, "jitstats")[0]["inliningSuccesses"] > 0);
  CHECK(json_of(shortened, "jitstats")[0]["inliningFailures"] > 0);
  CHECK(json_of(shortened, "info")["eventCount"] == json_of(whole, "info")["eventCount"]);
  CHECK_THAT(run(shortened, "events --list").out, has("JitDecision") && !has("Inlining") && !has("TailCall"));
}

TEST_CASE("a trace without decisions of the JIT stays as it is", "[record]") {
  const Buffer trace = real_trace("gc-net10");
  CHECK(with_short_decisions(trace).size() == trace.size());
}

TEST_CASE("the JIT's decisions stay whole for those who ask for them", "[record]") {
  const auto asks = [](std::string_view list) {
    std::vector<record::Provider> providers;
    record::add_providers(providers, list);
    return record::asks_for_jit_decisions(providers);
  };
  CHECK(asks("microsoft-windows-dotnetruntime:0x1010:5"));
  CHECK(asks("Mine,Microsoft-Windows-DotNETRuntime"));
  CHECK_FALSE(asks("Microsoft-Windows-DotNETRuntime:0x10:5,Mine:0x1000"));
}

}  // namespace pvanalyze::test

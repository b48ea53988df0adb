#include "pvanalyze/record/renumbering.h"
#include "pvanalyze/record/runtime_stream.h"
#include "support/buffer_writer.h"
#include "support/check.h"
#include "support/files.h"
#include "support/trace_builder.h"

namespace pvanalyze::test {
namespace {

// Leaves out the events of the first blocks.
class ForgetfulSink final : public record::TraceSink {
 public:
  ForgetfulSink(double from_ms, record::TraceSink& next) : from_ms_(from_ms), next_(next) {}

  void begin(const TraceHeader& header) override {
    clock_ = header.clock;
    next_.begin(header);
  }

  void add(const record::TraceBlock& block) override {
    const auto time = block.time();
    is_keeping_ = is_keeping_ || (time && clock_.to_ms(time->last) >= from_ms_);
    if (time && !is_keeping_) return numbers_.drop_oldest(block);
    numbers_.keep(block, next_);
  }

  void end(bool is_whole) override { next_.end(is_whole); }

 private:
  double from_ms_;
  record::TraceSink& next_;
  Clock clock_;
  bool is_keeping_ = false;
  record::Renumbering numbers_;
};

Buffer without_blocks_before(double from_ms, const Buffer& trace) {
  Buffer file;
  record::TraceWriter writer = writer_into(file);
  ForgetfulSink sink(from_ms, writer);
  record::StreamSplitter().take(trace, sink);
  sink.end(true);
  return file;
}

// A block for each ten milliseconds, by two threads, of which one loses three events at `loss_ms`.
Buffer blocks_with_loss_at(int loss_ms) {
  TraceBuilder builder;
  const TypeId ping = builder.define({.provider = "App", .name = "Ping"});
  for (int ms = 0; ms < 100; ++ms) {
    builder.add({.type = ping,
                 .ms = ms + 0.5,
                 .thread = ms % 2 == 0 ? 1U : 2U,
                 .lost_before = ms == loss_ms ? 3U : 0U});
    if (ms % 10 == 9) builder.end_block();
    if (ms % 30 == 29) builder.sequence_point();
  }
  return builder.finish();
}

}  // namespace

TEST_CASE("a sink that drops old blocks gives a trace without losses", "[record]") {
  const Buffer trace = without_blocks_before(50, blocks_with_loss_at(20));
  CHECK(run(trace, "info --strict").code == 0);
  CHECK(json_of(trace, "events").size() == 50);
}

TEST_CASE("what the runtime lost among the kept blocks still counts as lost", "[record]") {
  CHECK_THAT(run(without_blocks_before(50, blocks_with_loss_at(70)), "info").err, has(" 3 events"));
}

TEST_CASE("records that are written anew say what they said", "[record]") {
  for (const char* const name : {"gc-net10", "loaded-collect-net10"}) {
    const Buffer trace = real_trace(name);
    const std::string_view line = "events --limit 3000 --format json --strict";
    CHECK(run(without_blocks_before(0, trace), line).out == run(trace, line).out);
  }
}

}  // namespace pvanalyze::test

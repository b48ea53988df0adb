// A recording without a process: the test gives the runtime's stream and the time. Times count from the start
// of a trace that TraceBuilder makes.
#pragma once

#include "pvanalyze/record/trace_copier.h"
#include "support/buffer_writer.h"
#include "support/trace_builder.h"

namespace pvanalyze::test {

struct CopierRig {
  explicit CopierRig(const std::vector<record::ProbeOpener>& rows = {})
      : copier({{"Mine", 3, 4, "a=b"}}, opened(rows), writer, at(0)) {}

  static record::Instant at(double ms) {
    return record::Instant(
        std::chrono::nanoseconds(TraceSpec().start_ticks + static_cast<int64_t>(ms * 1e6)));
  }

  void take(Bytes stream) { copier.take(stream, at(0)); }
  void poll_at(double ms) { copier.poll(at(ms)); }

  const Buffer& finish() {
    copier.close();
    return file;
  }

  Buffer file;
  record::TraceWriter writer = writer_into(file);
  record::TraceCopier copier;

 private:
  static record::Probes opened(const std::vector<record::ProbeOpener>& rows) {
    record::Target target;
    record::SessionRequest session;
    record::ProbeSetup setup{target, session};
    for (const record::ProbeOpener& open : rows) open(setup);
    return std::move(setup.probes);
  }
};

}  // namespace pvanalyze::test

// All that a runtime can send to `collect`: replies, greetings and the trace. The copy of the trace must not
// depend on where the stream is cut.
#include <cstdlib>

#include "pvanalyze/record/eventpipe/protocol.h"
#include "pvanalyze/record/ring/ring.h"
#include "pvanalyze/record/trace_copier.h"

namespace {

std::string copied_in_parts(pvanalyze::Bytes stream, size_t cut) {
  using namespace pvanalyze;
  const record::Instant start(std::chrono::milliseconds(5));
  const record::Instant later = start + std::chrono::seconds(3);
  const std::vector<uint64_t> stack{0x1000, 0x2000};
  std::string file;
  record::TraceWriter writer([&file](std::string_view bytes) { file += bytes; });
  record::TraceCopier copier({{"Provider"}}, {}, writer, start);
  copier.added().add(start, collector::ThreadName{{}, 7, "name"});
  const size_t middle = stream.size() * 3 / 4;
  copier.take(stream.first(cut), start);
  copier.take(stream.subspan(cut, middle - cut), start);
  copier.added().add(later, collector::ProcessCpu{{}, 2}, {7, stack});
  copier.poll(later);
  copier.take(stream.subspan(middle), later);
  copier.close();
  return file;
}

// Whatever the stream, what a ring saves is framed as a whole trace.
bool ring_saves_whole_trace(pvanalyze::Bytes stream) {
  using namespace pvanalyze;
  record::Ring ring({Milliseconds(1), stream.size() / 2});
  record::StreamSplitter splitter;
  splitter.take(stream, ring);
  if (splitter.state() == record::StreamSplitter::State::before_header || ring.size() == 0) return true;
  ring.code().update(stream);
  ring.advance_to(latest_ticks / 2);
  std::string file;
  record::TraceWriter writer([&file](std::string_view bytes) { file += bytes; });
  ring.save(writer, latest_ticks);
  record::BlockEvents reader;
  splitter = {};
  splitter.take(as_bytes(std::string_view(file)), reader);
  return splitter.state() == record::StreamSplitter::State::complete;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const pvanalyze::Bytes bytes(data, size);
  pvanalyze::record::parse_reply_header(bytes);
  pvanalyze::record::failure_text(bytes);
  pvanalyze::record::parse_process_info(bytes);
  pvanalyze::record::parse_greeting(bytes);
  if (copied_in_parts(bytes, 0) != copied_in_parts(bytes, size / 2)) std::abort();
  if (!ring_saves_whole_trace(bytes)) std::abort();
  return 0;
}

// All that a runtime can send to `collect`: replies, greetings and the trace. The copy of the trace must not
// depend on where the stream is cut.
#include <cstdlib>

#include "pvanalyze/record/eventpipe/protocol.h"
#include "pvanalyze/record/trace_copier.h"

namespace {

std::string copied_in_parts(pvanalyze::Bytes stream, size_t cut) {
  std::string file;
  pvanalyze::record::TraceCopier copier({{"Provider"}}, [&file](std::string_view bytes) { file += bytes; });
  copier.add({5'000'000, 1, 1, {{7, 1, 0, "futex_wait", "name"}}});
  const size_t middle = stream.size() * 3 / 4;
  copier.take(stream.first(cut));
  copier.take(stream.subspan(cut, middle - cut));
  copier.add({3'000'000'000, 2, 2, {{7, 2, 1, "0", std::nullopt}}});
  copier.take(stream.subspan(middle));
  copier.finish();
  return file;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const pvanalyze::Bytes bytes(data, size);
  pvanalyze::record::parse_reply_header(bytes);
  pvanalyze::record::failure_text(bytes);
  pvanalyze::record::parse_process_info(bytes);
  pvanalyze::record::parse_greeting(bytes);
  if (copied_in_parts(bytes, 0) != copied_in_parts(bytes, size / 2)) std::abort();
  return 0;
}

#include "pvanalyze/record/live_events.h"

#include <memory>

#include "pvanalyze/base/byte_stream.h"
#include "pvanalyze/record/eventpipe/target.h"
#include "pvanalyze/sources/nettrace/reader.h"

namespace pvanalyze::record {
namespace {

class RecordingStream final : public ByteStream {
 public:
  RecordingStream(std::string& unread, const std::function<bool()>& advance)
      : unread_(unread), advance_(advance) {}

  size_t read(std::span<uint8_t> buffer) override {
    while (!wait(std::chrono::seconds(1))) {
    }
    const size_t count = unread_.copy(reinterpret_cast<char*>(buffer.data()), buffer.size());
    unread_.erase(0, count);
    return count;
  }

  bool wait(Milliseconds patience) override {
    for (const Instant deadline = now() + patience; unread_.empty() && !has_ended_;) {
      if (now() >= deadline) return false;
      has_ended_ = !advance_();
    }
    return true;
  }

 private:
  std::string& unread_;
  const std::function<bool()>& advance_;
  bool has_ended_ = false;
};

}  // namespace

TraceHeader LiveEvents::header() const {
  return nettrace::parse_file_header(as_bytes(std::string_view(unread_)))
      .value_or(nettrace::FileHeader())
      .trace;
}

PassReport LiveEvents::read(Dispatcher& events, const std::function<bool()>& advance) {
  ReadOptions options;
  // The runtime sends all that it has in one burst, about every 100 ms.
  options.release_after = Milliseconds(120);
  std::unique_ptr<ByteStream> stream = std::make_unique<RecordingStream>(unread_, advance);
  return nettrace::open(std::move(stream))->read(events, options);
}

}  // namespace pvanalyze::record

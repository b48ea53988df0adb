// What comes out of a gzip must not depend on how its bytes arrive, nor on whether a thread works ahead.
#include <algorithm>
#include <random>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/sources/input/wrapping.h"
#include "support/archives.h"
#include "support/check.h"
#include "support/files.h"
#include "support/streams.h"

namespace pvanalyze::test {
namespace {

struct Unpacked {
  Buffer bytes;
  std::string fault;
};

Unpacked unpacked_in_steps(const Buffer& packed, size_t step) {
  const auto faults = std::make_shared<input::WrappingFaults>();
  Unpacked result;
  try {
    const auto window = input::unwrap(input::Input(stream_of(packed, step, true)), "", faults).read();
    if (step > 1000) window->work_ahead();
    for (Bytes part = window->ahead(1); !part.empty(); part = window->ahead(1)) {
      result.bytes.insert(result.bytes.end(), part.begin(), part.end());
      window->advance(part.size());
    }
  } catch (const InputError& error) {
    result.fault = error.what();
  }
  if (faults->is_cut) result.fault = "cut";
  if (faults->is_corrupt) result.fault = "corrupt";
  return result;
}

Buffer gzip_of_part(const Buffer& content, size_t begin, size_t end) {
  const Bytes part = Bytes(content).subspan(begin, end - begin);
  return gzip_of({part.begin(), part.end()});
}

// An extra field, as bgzip writes, a name and a comment.
Buffer with_full_gzip_header(const Buffer& member) {
  constexpr size_t plain_header_size = 10;
  Buffer full = Payload()
                    .raw(Bytes(member).first(plain_header_size))
                    .u16(6)
                    .raw("BC")
                    .u16(2)
                    .u16(0)
                    .raw("app.nettrace")
                    .u8(0)
                    .raw("a comment")
                    .u8(0)
                    .raw(Bytes(member).subspan(plain_header_size))
                    .bytes();
  full[3] = 0x1C;
  return full;
}

}  // namespace

TEST_CASE("the members of a gzip are joined wherever their bytes are cut", "[gzip]") {
  const Buffer trace = real_trace("gc-net10");
  const std::string_view tail = GENERATE("", "\x1F", "\n", "\x1F and other text that is no gzip");
  const Buffer packed = Payload()
                            .raw(gzip_of_part(trace, 0, 100'000))
                            .raw(gzip_of({}))
                            .raw(with_full_gzip_header(gzip_of_part(trace, 100'000, trace.size())))
                            .raw(tail)
                            .bytes();
  for (const size_t step : {1U, 7U, 4097U, 1U << 30}) {
    CAPTURE(tail, step);
    const Unpacked result = unpacked_in_steps(packed, step);
    CHECK(result.fault.empty());
    CHECK((result.bytes == trace));
  }
}

TEST_CASE("a gzip may end anywhere near the end of a piece that is unpacked at once", "[gzip]") {
  constexpr size_t piece = size_t{1} << 20;
  Buffer content = real_trace("synthetic-v6");
  content.resize(GENERATE_COPY(piece - 1, piece, piece + 1, piece + 200, 2 * piece), 'x');
  const Unpacked result = unpacked_in_steps(gzip_of(content), piece);
  CHECK(result.fault.empty());
  CHECK((result.bytes == content));
}

TEST_CASE("a gzip that is cut in a header or in its data or in its checksum gives a start of its content",
          "[gzip]") {
  const Buffer trace = real_trace("payloads-net10");
  const Buffer first = gzip_of_part(trace, 0, 1500);
  const Buffer packed = Payload().raw(first).raw(gzip_of_part(trace, 1500, trace.size())).bytes();
  for (size_t size = first.size() + 2; size < packed.size(); ++size) {
    CAPTURE(size);
    Buffer cut = packed;
    cut.resize(size);
    const Unpacked result = unpacked_in_steps(cut, 1 + size % 50);
    CHECK(result.fault == "cut");
    CHECK(result.bytes.size() >= (size < packed.size() - 8 ? 1500 : trace.size()));
    CHECK(as_chars(trace).starts_with(as_chars(result.bytes)));
  }
}

TEST_CASE("no change to a gzip's data passes for the true content", "[gzip]") {
  const Buffer trace = real_trace("no-rundown-net10");
  const Buffer whole = gzip_of(trace);
  for (uint32_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Buffer packed = whole;
    packed[10 + random() % (packed.size() - 10)] ^= static_cast<uint8_t>(1U << random() % 8);
    const Unpacked result = unpacked_in_steps(packed, seed % 2 == 0 ? packed.size() : seed);
    CHECK((!result.fault.empty() || result.bytes == trace));
  }
}

}  // namespace pvanalyze::test

#include "pvanalyze/sources/input/wrapping.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "archives.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/limits.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/sources/formats.h"
#include "sniff.h"

namespace pvanalyze::input {
namespace {

Kind kind_of_input(Input& input) {
  return format_of(input) != nullptr ? Kind::trace : kind_of(input.peek(sniffed_bytes));
}

// Binary data has a line feed of its own in every few hundred bytes, so this seldom has to look far.
bool has_terminal_line_ends(Input& input) {
  constexpr size_t most_examined = 16 << 10;
  bool has_any = false;
  for (size_t at = 1; at < most_examined; ++at) {
    const Bytes start = input.peek(at + 1);
    if (start.size() <= at) break;
    if (start[at] != '\n') continue;
    if (start[at - 1] != '\r') return false;
    has_any = true;
  }
  return has_any;
}

class StreamAfterText final : public ByteStream {
 public:
  StreamAfterText(Input& input, size_t text_size) : window_(input.read()) {
    window_->advance(std::min(text_size, window_->ahead(text_size).size()));
  }

  size_t read(std::span<uint8_t> buffer) override {
    const Bytes ahead = window_->ahead(1);
    const size_t count = std::min(ahead.size(), buffer.size());
    std::copy_n(ahead.begin(), count, buffer.begin());
    window_->advance(count);
    window_->release_pages(window_->offset());
    return count;
  }

  bool wait(std::chrono::milliseconds patience) override {
    return window_->arrives(1, deadline_in(patience));
  }
  std::optional<double> share_done() const override { return window_->share_done(window_->offset()); }

 private:
  std::unique_ptr<ByteWindow> window_;
};

Input pass_over_text(Input input, WrappingFaults& faults) {
  const Bytes start = input.peek(sniffed_bytes);
  const size_t size = leading_text_size(start);
  faults.leading_text = from_utf8(start.first(size));
  const auto whole = std::make_shared<Input>(std::move(input));
  const Input::Reopen open = [whole, size] { return std::make_unique<StreamAfterText>(*whole, size); };
  return Input(open(), whole->can_read_again() ? open : nullptr);
}

}  // namespace

void ExpansionLimit::check(uint64_t unpacked_bytes) const {
  if (unpacked_bytes <= std::max(limits::expansion_allowance, limits::expansion_ratio * packed_bytes_))
    return;
  throw InputError(
      fmt::format("it expands to over {} times its size, the limit for compressed input; if it really is a "
                  "trace, unpack it first",
                  limits::expansion_ratio));
}

Input unwrap(Input input, const std::string& entry, const std::shared_ptr<WrappingFaults>& faults) {
  const auto limit = std::make_shared<ExpansionLimit>();
  for (size_t layers = 0; layers <= limits::archive_nesting; ++layers) {
    if (kind_of_input(input) == Kind::after_text) input = pass_over_text(std::move(input), *faults);
    const Kind kind = kind_of_input(input);
    if (kind == Kind::other || kind == Kind::after_text) refuse_other(input.peek(sniffed_bytes));
    if (kind == Kind::trace && !format_of(input)->has_bare_line_feeds) return input;
    if (has_terminal_line_ends(input)) faults->has_terminal_line_ends = true;
    if (kind == Kind::trace) return input;
    const Layer layer{std::make_shared<Input>(std::move(input)), limit, faults, layers == 0};
    input = kind == Kind::gzip ? unpack_gzip(layer) : unpack_zip(layer, entry);
  }
  limits::refuse("the nesting of archives", limits::archive_nesting);
}

}  // namespace pvanalyze::input

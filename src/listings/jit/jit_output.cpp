#include "pvanalyze/listings/jit/jit_output.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <utility>

#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze::jit {
namespace {

constexpr std::string_view begin_mark = "; Assembly listing for method ";
constexpr std::string_view end_mark = "; Total bytes of code ";

// Facts begin with a semicolon, instructions with blanks, and the labels of code and data with these letters.
bool is_line_of_listing(std::string_view line) {
  return line.empty() || line.find_first_of("; \t") == 0 || line.starts_with("G_M") ||
         line.starts_with("RWD");
}

std::string without_trailing_blanks(std::string_view line) {
  std::string text = from_utf8(as_bytes(line.substr(0, line.find_last_not_of(" \t\r") + 1)));
  std::replace(text.begin(), text.end(), '\t', ' ');
  return text;
}

}  // namespace

bool Listing::is_debuggable() const {
  return std::find(lines.begin(), lines.end(), "; debuggable code") != lines.end();
}

Listings OutputReader::read(std::string_view piece) {
  for (size_t end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
    read_line(without_trailing_blanks(std::exchange(partial_line_, {}).append(piece.substr(0, end))));
    piece.remove_prefix(end + 1);
  }
  partial_line_ += piece;
  return std::exchange(complete_, {});
}

Listings OutputReader::finish() {
  Listings rest = read(partial_line_.empty() ? "" : "\n");
  for (Listing& listing : std::exchange(overlapping_, {})) {
    if (listing.state == Listing::State::whole) listing.state = Listing::State::cut;
    rest.push_back(std::move(listing));
  }
  open_count_ = 0;
  return rest;
}

// A mark can stand anywhere in a line, if another thread was in the middle of one.
void OutputReader::read_line(std::string_view line) {
  size_t next_begin = line.find(begin_mark);
  size_t next_end = line.find(end_mark);
  size_t at = std::min(next_begin, next_end);
  if (at != 0) add_text(line.substr(0, at));
  while (at != std::string_view::npos) {
    const bool begins = at == next_begin;
    const size_t after_mark = at + (begins ? begin_mark : end_mark).size();
    (begins ? next_begin : next_end) = line.find(begins ? begin_mark : end_mark, after_mark);
    at = std::min(next_begin, next_end);
    const std::string_view words = line.substr(0, at).substr(after_mark);
    begins ? begin_listing(words) : end_listing(words);
  }
}

void OutputReader::begin_listing(std::string_view title) {
  const size_t tier_at = title.ends_with(')') ? title.rfind(" (") : std::string_view::npos;
  Listing listing{std::string(title.substr(0, tier_at))};
  if (tier_at != std::string_view::npos) listing.tier = title.substr(tier_at + 2, title.size() - tier_at - 3);
  if (open_count_++ > 0) listing.state = overlapping_.back().state = Listing::State::mixed;
  overlapping_.push_back(std::move(listing));
}

void OutputReader::end_listing(std::string_view size) {
  if (open_count_ == 0 || --open_count_ > 0) return;
  Listing& last = overlapping_.back();
  while (!last.lines.empty() && last.lines.back().empty()) last.lines.pop_back();
  uint32_t bytes = 0;
  const bool has_size = std::from_chars(size.data(), size.data() + size.size(), bytes).ec == std::errc();
  if (has_size && last.state == Listing::State::whole) last.code_bytes = bytes;
  std::move(overlapping_.begin(), overlapping_.end(), std::back_inserter(complete_));
  overlapping_.clear();
}

// Between listings there may be anything, such as the program's own output.
void OutputReader::add_text(std::string_view text) {
  if (open_count_ == 0) return;
  overlapping_.back().lines.emplace_back(text);
  if (!is_line_of_listing(text)) overlapping_.back().state = Listing::State::mixed;
}

Listings read_output(std::string_view output) {
  OutputReader reader;
  Listings listings = reader.read(output);
  for (Listing& listing : reader.finish()) listings.push_back(std::move(listing));
  return listings;
}

// The JIT's own setting for this, JitDisasmDiffable, also hides every constant above 2^18.
std::string without_addresses(std::string_view line) {
  constexpr size_t fewest_address_digits = 11;
  constexpr size_t most_address_digits = 12;
  std::string text(trim(line.substr(0, line.find(";; offset="))));
  for (size_t at = text.find("0x"); at != std::string::npos; at = text.find("0x", at + 2)) {
    const size_t digits =
        std::min(text.find_first_not_of("0123456789ABCDEFabcdef", at + 2), text.size()) - at - 2;
    if (digits >= fewest_address_digits && digits <= most_address_digits) text.erase(at + 2, digits);
  }
  return text;
}

}  // namespace pvanalyze::jit

#include "pvanalyze/schema/libraries/activity_id.h"

#include <array>
#include <bit>
#include <cstring>

namespace pvanalyze::libraries {
namespace {

// The first 12 bytes are 4-bit codes, high half first. 0 ends the path, and 1 to 10 stand for themselves.
constexpr size_t path_nibbles = 24;
constexpr uint32_t overflow_code = 11;    // the path grew too long, and the next number is merely unique
constexpr uint32_t first_long_code = 12;  // 12 to 15: a number of 1 to 4 bytes follows

// An id as its three words of path, and its checksum.
using IdWords = std::array<uint32_t, 4>;

uint32_t path_checksum(const IdWords& words) {
  return 0x599D99AD + words[0] + words[1] + words[2];
}

// What was mixed into the checksum: the process id, or 0 by old runtimes.
uint32_t checksum_salt(const Guid& id) {
  const auto words = std::bit_cast<IdWords>(id);
  return path_checksum(words) ^ words[3];
}

// For each length of a path in half bytes, the bits that it takes.
constexpr auto path_masks = [] {
  std::array<IdWords, path_nibbles + 1> masks{};
  for (size_t nibble = 0; nibble < path_nibbles; ++nibble) {
    masks[nibble + 1] = masks[nibble];
    masks[nibble + 1][nibble / 8] |= 0xFU << (4 * (nibble % 8 ^ 1));
  }
  return masks;
}();

// Without a checksum.
IdWords first_nibbles(const Guid& id, size_t count) {
  auto words = std::bit_cast<IdWords>(id);
  for (size_t word = 0; word < words.size(); ++word) words[word] &= path_masks[count][word];
  return words;
}

// The byte C0 announces a number from 11 to 255, which either follows or is lost.
enum class ShortNumbers : uint8_t { follow, lost };

class ActivityPath {
 public:
  struct Step {
    std::optional<uint32_t> number;
    bool overflowed = false;
    bool is_short_form = false;  // it begins with the byte C0
    size_t first_nibble = 0;
  };

  ActivityPath(const Guid& id, ShortNumbers short_numbers) : id_(id), short_numbers_(short_numbers) {}

  // Nothing at the end.
  [[gnu::always_inline]] std::optional<Step> next() {
    Step step{.first_nibble = at_};
    uint32_t code = take_nibble();
    step.overflowed = code == overflow_code;
    if (step.overflowed) code = take_nibble();
    if (code == 0) return std::nullopt;
    if (code < first_long_code) {
      step.number = code;
      return step;
    }
    // The bytes are whole and little-endian. A half byte that is left before them is the number's top.
    const bool is_packed = at_ % 2 == 1 && code == first_long_code;
    const uint32_t top = at_ % 2 == 1 ? take_nibble() : 0;
    step.is_short_form = is_packed && top == 0;
    if (step.is_short_form && short_numbers_ == ShortNumbers::lost) return step;
    const size_t size = code - first_long_code + 1;
    if (at_ + 2 * size > path_nibbles) return std::nullopt;
    uint32_t number = top;
    for (size_t i = size; i > 0; --i) number = (number << 8) | id_.bytes[at_ / 2 + i - 1];
    at_ += 2 * size;
    if (is_packed && top != 0 && at_ < path_nibbles && id_.bytes[at_ / 2] == 0) at_ += 2;
    step.number = number;
    return step;
  }

  // After the end.
  bool has_bytes_left() const { return first_nibbles(id_, at_) != first_nibbles(id_, path_nibbles); }

 private:
  uint32_t take_nibble() {
    if (at_ >= path_nibbles) return 0;
    const uint32_t byte = id_.bytes[at_ / 2];
    return at_++ % 2 == 0 ? byte >> 4 : byte & 0xF;
  }

  const Guid& id_;
  ShortNumbers short_numbers_;
  size_t at_ = 0;
};

// An id does not say which runtime wrote it, but it may make sense in only one way.
ShortNumbers short_numbers_of(const Guid& id) {
  // Without that byte both ways are the same, which spares most ids a walk.
  if (std::memchr(id.bytes.data(), 0xC0, path_nibbles / 2) == nullptr) return ShortNumbers::follow;
  ActivityPath path(id, ShortNumbers::follow);
  while (const auto step = path.next()) {
    if (step->is_short_form && step->number < overflow_code) return ShortNumbers::lost;
  }
  return path.has_bytes_left() ? ShortNumbers::lost : ShortNumbers::follow;
}

// In a machine-wide trace a process may know itself by another number, so any number of that size will do.
bool may_be_path(const Guid& id) {
  constexpr uint32_t largest_process_id = 0xFFFFFF;
  return checksum_salt(id) <= largest_process_id;
}

}  // namespace

std::string activity_text(const Guid& id, ProcessId process) {
  const uint32_t salt = checksum_salt(id);
  if (salt != 0 && salt != static_cast<uint32_t>(process)) return id.text();
  std::string text = "/";
  ActivityPath path(id, short_numbers_of(id));
  while (const auto step = path.next())
    text += (step->overflowed ? '$' : '/') + (step->number ? std::to_string(*step->number) : "?");
  return text.size() > 1 ? text : id.text();
}

std::optional<Guid> outer_activity(const Guid& id) {
  if (!may_be_path(id)) return std::nullopt;
  size_t end = 0;
  ActivityPath path(id, short_numbers_of(id));
  while (const auto step = path.next()) {
    // What reads as its number may be the path of a child.
    const bool may_hide_child = step->is_short_form && step->number && !step->overflowed;
    end = step->first_nibble + (may_hide_child ? 2 : 0);
  }
  if (end == 0) return std::nullopt;

  IdWords outer = first_nibbles(id, end);
  outer[3] = path_checksum(outer) ^ checksum_salt(id);
  return std::bit_cast<Guid>(outer);
}

bool may_be_shared(const Guid& id) {
  if (!may_be_path(id)) return false;
  ActivityPath path(id, ShortNumbers::follow);
  while (const auto step = path.next()) {
    if (step->is_short_form) return true;
  }
  return false;
}

}  // namespace pvanalyze::libraries

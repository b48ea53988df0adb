#include "pvanalyze/schema/libraries/activity_id.h"

#include <fmt/format.h>

#include <array>
#include <bit>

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

class ActivityPath {
 public:
  struct Step {
    uint32_t number = 0;
    bool overflowed = false;
    size_t first_nibble = 0;
  };

  ActivityPath(const Guid& id, ProcessId process) : id_(id) {
    const uint32_t salt = checksum_salt(id);
    if (salt != 0 && salt != static_cast<uint32_t>(process)) at_ = path_nibbles;
  }

  // Nothing at the end, which for an id that is no path is at once.
  std::optional<Step> next() {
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
    if (at_ % 2 == 1) step.number = take_nibble();
    const size_t size = code - first_long_code + 1;
    if (at_ + 2 * size > path_nibbles) return std::nullopt;
    for (size_t i = size; i > 0; --i) step.number = (step.number << 8) | id_.bytes[at_ / 2 + i - 1];
    at_ += 2 * size;
    return step;
  }

 private:
  uint32_t take_nibble() {
    if (at_ >= path_nibbles) return 0;
    const uint32_t byte = id_.bytes[at_ / 2];
    return at_++ % 2 == 0 ? byte >> 4 : byte & 0xF;
  }

  const Guid& id_;
  size_t at_ = 0;
};

}  // namespace

std::string activity_text(const Guid& id, ProcessId process) {
  std::string text = "/";
  ActivityPath path(id, process);
  while (const auto step = path.next())
    text += fmt::format("{}{}", step->overflowed ? '$' : '/', step->number);
  return text.size() > 1 ? text : id.text();
}

[[gnu::flatten]] std::optional<Guid> parent_activity(const Guid& id, ProcessId process) {
  size_t end = 0;
  ActivityPath path(id, process);
  while (const auto step = path.next()) end = step->first_nibble;
  if (end == 0) return std::nullopt;

  auto parent = std::bit_cast<IdWords>(id);
  for (size_t word = 0; word < parent.size(); ++word) parent[word] &= path_masks[end][word];
  parent[3] = path_checksum(parent) ^ checksum_salt(id);
  return std::bit_cast<Guid>(parent);
}

}  // namespace pvanalyze::libraries

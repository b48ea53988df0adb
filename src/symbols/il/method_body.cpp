#include "pvanalyze/symbols/il/method_body.h"

namespace pvanalyze::il {
namespace {

// In the first byte of a header.
constexpr uint8_t header_kind_mask = 0x03;
constexpr uint8_t tiny_header = 0x02;
constexpr uint8_t fat_header = 0x03;
constexpr uint8_t header_has_sections = 0x08;

// In the first byte of a section.
constexpr uint8_t section_has_clauses = 0x01;
constexpr uint8_t section_is_fat = 0x40;
constexpr uint8_t section_has_successor = 0x80;

void read_instructions(Bytes code, Body& body) {
  for (ByteReader reader(code); !reader.empty();) {
    const auto offset = static_cast<uint32_t>(code.size() - reader.remaining());
    uint16_t value = reader.u8();
    if (value == long_opcode_prefix) value = static_cast<uint16_t>(value << 8 | reader.u8());
    const Opcode* const opcode = find_opcode(value);
    if (opcode == nullptr) {
      body.damage = "it has an opcode that does not exist";
      return;
    }
    const uint64_t targets = opcode->operand == Operand::branches ? ByteReader(reader).u32() : 0;
    const Bytes operand = reader.bytes(size_of(opcode->operand) + 4 * targets);
    if (!reader.ok()) {
      body.damage = "its last instruction is cut short";
      return;
    }
    body.instructions.push_back({offset, opcode, operand});
  }
}

bool read_clauses(ByteReader clauses, bool is_fat, Body& body) {
  const size_t offset_bytes = is_fat ? 4 : 2;
  const size_t length_bytes = is_fat ? 4 : 1;
  const auto next = [&clauses](size_t bytes) { return static_cast<uint32_t>(clauses.unsigned_of(bytes)); };
  while (clauses.remaining() >= (is_fat ? 24U : 12U)) {
    const uint32_t kind = next(offset_bytes);
    if (kind == 3 || kind > 4) return false;
    body.clauses.push_back({static_cast<Clause::Kind>(kind), next(offset_bytes), next(length_bytes),
                            next(offset_bytes), next(length_bytes), next(4)});
  }
  return true;
}

// Compilers write one section, which holds all the clauses.
bool read_sections(ByteReader reader, Body& body) {
  constexpr int most_sections = 16;
  for (int count = 0; count < most_sections; ++count) {
    const uint32_t header = reader.u32();
    const bool is_fat = (header & section_is_fat) != 0;
    const uint32_t size = is_fat ? header >> 8 : header >> 8 & 0xFF;  // with this header
    const ByteReader content(reader.bytes(size - 4));
    if (!reader.ok() || ((header & section_has_clauses) != 0 && !read_clauses(content, is_fat, body)))
      return false;
    if ((header & section_has_successor) == 0) return true;
    reader.skip((0 - size) % 4);
  }
  return false;
}

}  // namespace

std::vector<int64_t> Instruction::branch_targets() const {
  const int64_t end = int64_t{offset} + 1 + static_cast<int64_t>(operand.size());
  ByteReader reader(operand);
  if (opcode->operand == Operand::branch8) return {end + reader.read<int8_t>()};
  if (opcode->operand == Operand::branches) reader.skip(4);
  std::vector<int64_t> targets;
  while (!reader.empty()) targets.push_back(end + reader.read<int32_t>());
  return targets;
}

Body read_body(Bytes bytes) {
  constexpr uint32_t max_stack_of_tiny_body = 8;
  Body body;
  ByteReader reader(bytes);
  const uint8_t first = reader.u8();
  const bool is_fat = (first & header_kind_mask) == fat_header;
  if (is_fat) {
    const uint64_t header_words = reader.u8() >> 4;
    body.max_stack = reader.u16();
    body.code_size = reader.u32();
    body.locals = metadata::Token::of(reader.u32());
    reader.skip(4 * header_words - 12);
  } else if ((first & header_kind_mask) == tiny_header) {
    body.max_stack = max_stack_of_tiny_body;
    body.code_size = first >> 2;
  } else {
    reader.fail();
  }
  const Bytes code = reader.bytes(body.code_size);
  if (!reader.ok()) return {.damage = "its header is damaged, or its code lies outside the file"};

  read_instructions(code, body);
  if (is_fat && (first & header_has_sections) != 0) {
    reader.skip((0 - body.code_size) % 4);
    if (!read_sections(reader, body)) body.damage = "its exception clauses are damaged";
  }
  return body;
}

}  // namespace pvanalyze::il

#include "pvanalyze/listings/il/assembler.h"

#include <fmt/format.h>

#include <stdexcept>
#include <vector>

#include "assembly_writer.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/listings/il/signature_codes.h"
#include "pvanalyze/symbols/il/assembly.h"

namespace pvanalyze::il {
namespace {

using Words = std::vector<std::string_view>;

[[noreturn]] void refuse_il(std::string_view text) {
  throw std::logic_error(fmt::format("cannot assemble '{}'", text));
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.starts_with(prefix);
  if (has_it) text.remove_prefix(prefix.size());
  return has_it;
}

// "instance string System.IO.TextReader::ReadLine()"
struct MethodText {
  bool has_this;
  std::string_view result;
  std::string_view name;
  std::string_view parameters;  // in their parentheses

  explicit MethodText(std::string_view text) : has_this(take_prefix(text, "instance ")) {
    const size_t open = text.find('(');
    const size_t space = text.rfind(' ', open);
    result = text.substr(0, space);
    name = text.substr(space + 1, open - space - 1);
    parameters = text.substr(open);
  }
};

Words types_in(std::string_view list) {
  return list == "()" ? Words() : split(list.substr(1, list.size() - 2), ',');
}

class Assembler {
 public:
  explicit Assembler(std::string_view name) : writer_(name) {}

  // `lines` are those between its braces.
  Token add_method(std::string_view declaration, const Words& lines) {
    constexpr uint16_t fat_header_that_zeroes_locals = 0x3013;
    constexpr uint16_t sections_follow = 0x08;
    constexpr uint16_t max_stack = 16;
    constexpr uint32_t fat_section_of_clauses = 0x41;
    find_labels(lines);
    Token locals{Table::module, 0};
    ByteWriter code;
    ByteWriter clauses;
    for (std::string_view line : lines) {
      if (take_prefix(line, ".locals ")) {
        locals = add_locals(line);
      } else if (line.starts_with(".try ")) {
        write_clause(clauses, split(line, ' '));
      } else if (!line.ends_with(':')) {
        write_instruction(code, line);
      }
    }
    ByteWriter body;
    body.u16(fat_header_that_zeroes_locals | (clauses.size() > 0 ? sections_follow : 0)).u16(max_stack);
    pad_to_multiple(body.u32(static_cast<uint32_t>(code.size())).u32(locals.value()).raw(code.bytes()), 4);
    if (clauses.size() > 0)
      body.u32(fat_section_of_clauses | static_cast<uint32_t>(clauses.size() + 4) << 8).raw(clauses.bytes());
    const MethodText method(declaration);
    return methods_[method.name] = writer_.method(method.name, signature_of(method).bytes(), body.bytes());
  }

  std::string finish(Token entry_point) const { return writer_.finish(entry_point); }

 private:
  static const Opcode& opcode_of(std::string_view line) {
    const Opcode* const opcode = find_opcode(line.substr(0, line.find(' ')));
    if (opcode == nullptr) refuse_il(line);
    return *opcode;
  }

  void find_labels(const Words& lines) {
    labels_.clear();
    size_t offset = 0;
    for (const std::string_view line : lines) {
      if (line.ends_with(':')) {
        labels_[line.substr(0, line.size() - 1)] = static_cast<uint32_t>(offset);
      } else if (!line.starts_with('.')) {
        offset += (opcode_of(line).code > 0xFF ? 2 : 1) + size_of(opcode_of(line).operand);
      }
    }
  }

  void write_instruction(ByteWriter& code, std::string_view line) {
    const Opcode& opcode = opcode_of(line);
    const std::string_view operand = trim(line.substr(opcode.name.size()));
    if (opcode.code > 0xFF) code.u8(long_opcode_prefix);
    code.u8(static_cast<uint8_t>(opcode.code));
    switch (opcode.operand) {
      case Operand::none: break;
      case Operand::branch32: code.u32(labels_.at(operand) - static_cast<uint32_t>(code.size() + 4)); break;
      case Operand::variable8: code.u8(static_cast<uint8_t>(std::stoi(std::string(operand)))); break;
      case Operand::token: code.u32(token_of(operand).value()); break;
      default: refuse_il(line);
    }
  }

  // ".try BEGIN to END catch TYPE handler BEGIN to END"
  void write_clause(ByteWriter& clauses, const Words& words) {
    clauses.u32(static_cast<uint32_t>(Clause::Kind::typed));
    for (const size_t begin : {size_t{1}, size_t{7}}) {
      const uint32_t offset = labels_.at(words.at(begin));
      clauses.u32(offset).u32(labels_.at(words.at(begin + 2)) - offset);
    }
    clauses.u32(writer_.type(words.at(5)).value());
  }

  Token token_of(std::string_view operand) {
    if (!operand.ends_with(')')) return writer_.type(operand);
    const MethodText method(operand);
    const size_t colons = method.name.find("::");
    if (colons == std::string_view::npos) return methods_.at(method.name);
    return writer_.member(writer_.type(method.name.substr(0, colons)), method.name.substr(colons + 2),
                          signature_of(method).bytes());
  }

  Token add_locals(std::string_view list) {
    ByteWriter signature;
    write_compressed(signature.u8(signature_of_locals), types_in(list).size());
    for (const std::string_view type : types_in(list)) write_type(signature, trim(type));
    return writer_.locals(signature.bytes());
  }

  ByteWriter signature_of(const MethodText& method) {
    ByteWriter signature;
    write_compressed(signature.u8(method.has_this ? signature_has_this : 0),
                     types_in(method.parameters).size());
    write_type(signature, method.result);
    for (const std::string_view type : types_in(method.parameters)) write_type(signature, trim(type));
    return signature;
  }

  void write_type(ByteWriter& signature, std::string_view type) {
    for (; type.ends_with("[]"); type.remove_suffix(2)) signature.u8(static_cast<uint8_t>(Element::vector));
    for (const SimpleType& simple : simple_types) {
      if (simple.in_listing != type) continue;
      signature.u8(simple.code);
      return;
    }
    const bool is_value = take_prefix(type, "valuetype ");
    if (!is_value && !take_prefix(type, "class ")) refuse_il(type);
    signature.u8(static_cast<uint8_t>(is_value ? Element::value_type : Element::class_type));
    write_compressed(signature, writer_.type(type).row << 2 | 1);  // 1 says that it is a TypeRef
  }

  AssemblyWriter writer_;
  std::map<std::string_view, Token> methods_;
  std::map<std::string_view, uint32_t> labels_;  // of the current method
};

}  // namespace

std::string assemble(std::string_view name, std::string_view text) {
  Assembler assembler(name);
  Token last_method;
  std::string_view declaration;
  Words body;
  for (const std::string_view written : split(text, '\n')) {
    std::string_view line = trim(written.substr(0, written.find("//")));
    if (take_prefix(line, ".method static ")) {
      declaration = line.substr(0, line.rfind(" {"));
      body.clear();
    } else if (line == "}") {
      last_method = assembler.add_method(declaration, body);
    } else if (!line.empty()) {
      body.push_back(line);
    }
  }
  return assembler.finish(last_method);
}

}  // namespace pvanalyze::il

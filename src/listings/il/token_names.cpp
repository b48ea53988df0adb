#include "pvanalyze/listings/il/token_names.h"

#include <fmt/format.h>

#include "pvanalyze/base/unicode.h"
#include "pvanalyze/listings/il/signature_codes.h"
#include "pvanalyze/symbols/metadata/compressed.h"
#include "pvanalyze/symbols/metadata/rows.h"
#include "signature_printer.h"

namespace pvanalyze::il {
namespace {

constexpr size_t longest_literal_shown = 4096;
constexpr size_t longest_name_remembered = 512;
constexpr size_t most_letters_of_locals = size_t{4} << 20;
constexpr uint32_t most_locals = 65'535;

// Half of a surrogate pair has no UTF-8, and is written as an escape.
void append_literal_letter(std::string& text, char32_t letter) {
  constexpr std::string_view escaped = "\"\\\n\r\t";
  constexpr std::string_view escapes = "\"\\nrt";
  const size_t escape = letter < 0x80 ? escaped.find(static_cast<char>(letter)) : std::string_view::npos;
  if (escape != std::string_view::npos) {
    text.append({'\\', escapes[escape]});
  } else if (letter < ' ' || (letter >= 0xD800 && letter < 0xE000)) {
    text += fmt::format("\\u{:04x}", static_cast<uint32_t>(letter));
  } else {
    append_code_point(text, letter);
  }
}

std::string quoted_literal(Bytes utf16) {
  const size_t length = utf16.size() / 2;
  std::string text = "\"";
  for (ByteReader units(utf16.first(2 * std::min(length, longest_literal_shown))); !units.empty();) {
    char32_t letter = units.u16();
    if ((letter & 0xFC00) == 0xD800 && (ByteReader(units).u16() & 0xFC00) == 0xDC00)
      letter = 0x10000 + ((letter & 0x3FF) << 10) + (units.u16() & 0x3FF);
    append_literal_letter(text, letter);
  }
  return text + (length <= longest_literal_shown ? "\"" : fmt::format("\"... ({} characters)", length));
}

// A method or a field, wherever it is defined.
struct Member {
  Token owner;
  std::string_view name;
  Bytes signature;
};

Member member_of(const Assembly& assembly, Token token) {
  const metadata::Metadata& tables = assembly.tables();
  if (token.table == Table::member_ref) {
    const auto row = tables.row<metadata::MemberRef>(token.row);
    // The call of a vararg method refers to the method's definition, in place of its type.
    return {row.owner.table == Table::method_def ? assembly.owner_of(row.owner) : row.owner, row.name,
            row.signature};
  }
  if (token.table == Table::field) {
    const auto row = tables.row<metadata::Field>(token.row);
    return {assembly.owner_of(token), row.name, row.signature};
  }
  const auto row = tables.row<metadata::MethodDef>(token.row);
  return {assembly.owner_of(token), row.name, row.signature};
}

std::string member_text(SignaturePrinter& printer, const Member& member,
                        std::string_view type_arguments = {}) {
  const std::string owner = member.owner.table == Table::module_ref ? "<Module>" : printer.type(member.owner);
  const std::string name = from_utf8(as_bytes(member.name));
  ByteReader signature(member.signature);
  if (ByteReader(signature).u8() == signature_of_field) {
    signature.skip(1);
    return fmt::format("{} {}::{}", printer.type(signature), owner, name);
  }
  const MethodSignature method = printer.method(signature);
  return fmt::format("{} {}::{}{}{}", method.result, owner, name, type_arguments, method.parameters);
}

std::string token_text(SignaturePrinter& printer, const Assembly& assembly, Token token) {
  switch (token.table) {
    case Table::method_def:
    case Table::field:
    case Table::member_ref: return member_text(printer, member_of(assembly, token));
    case Table::method_spec: {
      const auto row = assembly.tables().row<metadata::MethodSpec>(token.row);
      ByteReader arguments(row.type_arguments);
      arguments.skip(1);
      return member_text(printer, member_of(assembly, row.method),
                         fmt::format("<{}>", printer.type_list(arguments)));
    }
    case Table::stand_alone_sig: {
      ByteReader signature(assembly.tables().row<metadata::StandAloneSig>(token.row).signature);
      const MethodSignature method = printer.method(signature);
      return method.result + method.parameters;
    }
    default: return printer.type(token);
  }
}

}  // namespace

std::optional<std::string> TokenNames::of_operand(Token token) {
  if (token.table == Table::user_string) {
    const std::optional<Bytes> literal = assembly_.tables().user_string(token.row);
    return literal ? std::optional(quoted_literal(*literal)) : std::nullopt;
  }
  if (const auto known = known_.find(token.value()); known != known_.end()) return known->second;
  SignaturePrinter printer(assembly_, Spelling::listing);
  std::string text = token_text(printer, assembly_, token);
  if (!printer.ok()) return std::nullopt;
  if (text.size() <= longest_name_remembered) known_[token.value()] = text;
  return text;
}

std::optional<std::vector<std::string>> TokenNames::of_locals(Token signature) const {
  std::vector<std::string> types;
  if (signature.row == 0) return types;
  ByteReader locals(assembly_.tables().row<metadata::StandAloneSig>(signature.row).signature);
  if (signature.table != Table::stand_alone_sig || locals.u8() != signature_of_locals) return std::nullopt;
  const uint32_t count = metadata::read_unsigned(locals);
  if (count > most_locals) return std::nullopt;
  for (size_t letters = 0; types.size() < count; letters += types.back().size()) {
    SignaturePrinter printer(assembly_, Spelling::listing);
    types.push_back(printer.type(locals));
    if (!printer.ok() || printer.is_cut() || letters > most_letters_of_locals) return std::nullopt;
  }
  return types;
}

FrameName TokenNames::of_type(Token type) const {
  return FrameName::of_type(SignaturePrinter(assembly_, Spelling::runtime).nested_type(type, '+'));
}

FrameName TokenNames::of_method(Token method) const {
  return FrameName::of_method(from_utf8(as_bytes(assembly_.name())), parts_of_method(method));
}

MethodName TokenNames::parts_of_method(Token method) const {
  const Member member = member_of(assembly_, method);
  SignaturePrinter printer(assembly_, Spelling::runtime);
  const std::string type = printer.nested_type(member.owner, '+');
  ByteReader stored(member.signature);
  const MethodSignature signature = printer.method(stored);
  // A result that is a function pointer has parentheses too, and they would be taken for the method's.
  const std::string result = signature.result.substr(0, signature.result.find('('));
  return {type, from_utf8(as_bytes(member.name)), result + signature.parameters};
}

}  // namespace pvanalyze::il

#include "signature_printer.h"

#include <fmt/format.h>

#include <array>

#include "pvanalyze/base/limits.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/listings/il/signature_codes.h"
#include "pvanalyze/symbols/metadata/compressed.h"
#include "pvanalyze/symbols/metadata/rows.h"

namespace pvanalyze::il {
namespace {

using metadata::read_type_token;
using metadata::read_unsigned;

constexpr size_t longest_printed_name = 16'384;
constexpr uint32_t most_array_dimensions = 32;

// By the low bits of a signature's first byte.
constexpr auto calling_conventions = std::to_array<std::string_view>(
    {"", "unmanaged cdecl ", "unmanaged stdcall ", "unmanaged thiscall ", "unmanaged fastcall ", "vararg ",
     "", "", "", "unmanaged ", "", "", "", "", "", ""});

// "[,]". The sizes and lower bounds that follow the rank are no part of a type's identity.
std::string read_array_shape(ByteReader& signature) {
  const uint32_t rank = read_unsigned(signature);
  for (int list = 0; list < 2; ++list) {
    const uint32_t count = read_unsigned(signature);
    if (rank == 0 || rank > most_array_dimensions || count > rank) signature.fail();
    for (uint32_t index = 0; index < count && signature.ok(); ++index) read_unsigned(signature);
  }
  if (!signature.ok()) return {};
  return rank == 1 ? "[*]" : fmt::format("[{}]", std::string(rank - 1, ','));
}

}  // namespace

std::string SignaturePrinter::type(ByteReader& signature) {
  is_cut_ = is_cut_ || depth_ > limits::type_nesting || ++size_ > longest_printed_name;
  if (is_cut_) return "...";
  ++depth_;
  std::string text = type_of_kind(signature.u8(), signature);
  --depth_;
  if (!signature.ok() && !is_cut_) ok_ = false;
  return text;
}

std::string SignaturePrinter::type_of_kind(uint8_t kind, ByteReader& signature) {
  const bool is_for_runtime = spelling_ == Spelling::runtime;
  for (const SimpleType& simple : simple_types) {
    if (simple.code == kind) return std::string(is_for_runtime ? simple.in_runtime : simple.in_listing);
  }
  switch (static_cast<Element>(kind)) {
    case Element::pointer: return type(signature) + "*";
    case Element::reference: return type(signature) + "&";
    case Element::vector: return type(signature) + "[]";
    case Element::pinned: return type(signature) + " pinned";
    case Element::more_arguments: return "..., " + type(signature);
    case Element::value_type:
      return (is_for_runtime ? "value class " : "") + type(read_type_token(signature));
    case Element::class_type: return (is_for_runtime ? "class " : "") + type(read_type_token(signature));
    case Element::parameter_of_type: return fmt::format("!{}", read_unsigned(signature));
    case Element::parameter_of_method: return fmt::format("!!{}", read_unsigned(signature));
    case Element::array: {
      const std::string element = type(signature);
      return element + read_array_shape(signature);
    }
    case Element::generic_instance: {
      const std::string generic = type(signature);
      return fmt::format("{}<{}>", generic, type_list(signature));
    }
    case Element::function_pointer: {
      const MethodSignature function = method(signature);
      return fmt::format("fnptr {}{}", function.result, function.parameters);
    }
    case Element::required_modifier:
    case Element::optional_modifier: {
      const bool is_required = static_cast<Element>(kind) == Element::required_modifier;
      const std::string modifier = type(read_type_token(signature));
      if (is_for_runtime)
        return fmt::format("{}_modifier {} {}", is_required ? "required" : "optional", modifier,
                           type(signature));
      return fmt::format("{} {}({})", type(signature), is_required ? "modreq" : "modopt", modifier);
    }
  }
  signature.fail();
  return "?";
}

std::string SignaturePrinter::type(Token token) {
  if (token.table != Table::type_spec)
    return spelling_ == Spelling::runtime ? own_name(token) : nested_type(token, '/');
  ByteReader signature(assembly_.tables().row<metadata::TypeSpec>(token.row).signature);
  return type(signature);
}

std::string SignaturePrinter::nested_type(Token token, char separator) {
  std::string name = own_name(token);
  size_t depth = 0;
  for (auto outer = assembly_.outer_type_of(token); outer; outer = assembly_.outer_type_of(*outer)) {
    if (++depth > limits::type_nesting || size_ > longest_printed_name) return "..." + name;
    name.insert(0, own_name(*outer) + separator);
  }
  return name;
}

std::string SignaturePrinter::own_name(Token type) {
  const metadata::Metadata& tables = assembly_.tables();
  if (!tables.has(type) || (type.table != Table::type_def && type.table != Table::type_ref)) {
    ok_ = false;
    return "?";
  }
  const auto full_name = [this](const auto& row) {
    size_ += row.name_space.size() + row.name.size();
    return from_utf8(
        as_bytes(fmt::format("{}{}{}", row.name_space, row.name_space.empty() ? "" : ".", row.name)));
  };
  return type.table == Table::type_def ? full_name(tables.row<metadata::TypeDef>(type.row))
                                       : full_name(tables.row<metadata::TypeRef>(type.row));
}

std::string SignaturePrinter::type_list(ByteReader& signature) {
  return types(signature, read_unsigned(signature));
}

std::string SignaturePrinter::types(ByteReader& signature, uint32_t count) {
  std::string text;
  for (uint32_t index = 0; index < count && ok_ && !is_cut_; ++index) {
    if (index > 0) text += spelling_ == Spelling::runtime ? "," : ", ";
    text += type(signature);
  }
  return text;
}

MethodSignature SignaturePrinter::method(ByteReader& signature) {
  const uint8_t first = signature.u8();
  if ((first & signature_is_generic) != 0) read_unsigned(signature);
  const uint32_t count = read_unsigned(signature);
  const std::string result = type(signature);
  return {fmt::format("{}{}{}", (first & signature_has_this) != 0 ? "instance " : "",
                      calling_conventions[first & 0x0F], result),
          fmt::format("({})", types(signature, count))};
}

}  // namespace pvanalyze::il

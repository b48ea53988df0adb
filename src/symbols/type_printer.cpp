#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "pvanalyze/symbols/made_names.h"
#include "pvanalyze/symbols/type_keywords.h"
#include "pvanalyze/symbols/type_syntax.h"

namespace pvanalyze {
namespace {

std::optional<std::string_view> keyword_of(const TypeSyntax& type, NameDialect dialect) {
  if (type.parts.size() != 1 || (!type.name_space.empty() && type.name_space != "System"))
    return std::nullopt;
  for (const BuiltInType& known : built_in_types) {
    const std::string_view in_signature =
        dialect == NameDialect::mono ? known.in_mono_signature : known.in_clr_signature;
    if (type.parts.front().name == (type.name_space.empty() ? in_signature : known.in_system))
      return known.keyword;
  }
  return std::nullopt;
}

// "!0" is a parameter of the type, and "!!0" one of the method, whose name the trace does not have.
std::string type_parameter_name(std::string_view name, const std::vector<std::string>& of_type) {
  const bool is_of_method = name.starts_with("!!");
  name.remove_prefix(is_of_method ? 2 : 1);
  uint16_t index = 0;
  std::from_chars(name.data(), name.data() + name.size(), index);
  constexpr size_t longest_repeated_argument = 200;
  if (!is_of_method && index < of_type.size())
    return of_type[index].size() <= longest_repeated_argument ? of_type[index] : "...";
  return fmt::format("{}{}", of_type.empty() ? "T" : "U", index == 0 ? "" : std::to_string(index + 1));
}

bool is_shared_argument(const TypeSyntax& type) {
  const std::string_view name = type.parts.front().name;
  return name == "__Canon" || name.ends_with("_REF") || name.ends_with("_INST") ||
         name.ends_with("_GSHAREDVT");
}

}  // namespace

std::string TypePrinter::print(const TypeSyntax& type) const {
  std::string text = type.is_reference ? "ref " : "";
  const std::string_view first = type.parts.front().name;
  if (const std::optional<std::string_view> keyword = keyword_of(type, dialect)) {
    text += *keyword;
  } else if (first.starts_with('!')) {
    text += type_parameter_name(first, type_parameters);
  } else if (first.starts_with("pMT: ")) {
    text += '?';  // The signature of a dynamic method has the type's address in place of its name.
  } else {
    if (with_name_spaces && !type.name_space.empty()) text.append(type.name_space) += '.';
    text += print(type.parts);
  }
  return text + type.suffix;
}

std::string TypePrinter::print(std::span<const TypeSyntax::Part> parts) const {
  std::string text;
  std::string_view role;
  for (const TypeSyntax::Part& part : parts) {
    const MadeType made = read_made_type(part.name);
    if (!made.role.empty()) role = made.role;
    if (made.name.empty()) continue;
    text.append(text.empty() ? "" : ".").append(made.name);
    if (part.arity == 0 && part.arguments.empty()) continue;
    text += with_arguments ? fmt::format("<{}>", fmt::join(arguments_of(part), ", ")) : "<>";
  }
  return role.empty() ? text : fmt::format("{}{}({})", text, text.empty() ? "" : " ", role);
}

std::vector<std::string> TypePrinter::arguments_of(const TypeSyntax::Part& part) const {
  std::vector<std::string> names(part.arguments.empty() ? part.arity : part.arguments.size());
  for (size_t i = 0; i < names.size(); ++i) {
    if (!part.arguments.empty() && !is_shared_argument(part.arguments[i])) {
      names[i] = print(part.arguments[i]);
    } else {
      names[i] = names.size() == 1 ? "T" : fmt::format("T{}", i + 1);
    }
  }
  return names;
}

}  // namespace pvanalyze

#include "pvanalyze/symbols/source_name.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <vector>

#include "pvanalyze/base/text.h"
#include "pvanalyze/symbols/made_names.h"

namespace pvanalyze {
namespace {

// An explicit implementation has its interface's full name before its own, with dashes for dots if a state
// machine quotes it. "System.IDisposable.Dispose" becomes "IDisposable.Dispose".
std::string without_interface_name_space(std::string_view member) {
  std::string name(member);
  std::replace(name.begin(), name.end(), '-', '.');
  const size_t own = name.rfind('.');
  if (own == std::string::npos || own == 0 || name.find('@') != std::string::npos) return std::string(member);
  const TypeSyntax interface_type = parse_type(std::string_view(name).substr(0, own));
  return TypePrinter{NameDialect::mono}.print(interface_type) + name.substr(own);
}

std::string_view own_name_of(std::string_view member) {
  if (member == ".ctor") return "constructor";
  if (member == ".cctor") return "static constructor";
  return member.substr(member.rfind('.') + 1);
}

// Where a method stands in the source.
struct SourcePlace {
  std::span<const TypeSyntax::Part> types;  // those that were written
  MadeMethod method;
};

// Made types are nested in the type whose source they come from, and the innermost says what they are.
SourcePlace source_place_of(const TypeSyntax& type, const WrittenMethod& written) {
  const auto is_made = [](const TypeSyntax::Part& part) {
    return read_made_type(part.name).kind != MadeType::Kind::written;
  };
  SourcePlace place{{type.parts.begin(), std::find_if(type.parts.begin(), type.parts.end(), is_made)},
                    read_made_method(written.method)};
  const MadeType made = read_made_type(type.parts.back().name);
  if (made.kind == MadeType::Kind::written || !place.method.role.empty()) return place;

  place.method = made.method;
  std::string& role = place.method.role;
  if (made.kind == MadeType::Kind::state_machine && written.method == "MoveNext") {
    role = fmt::format("{}{}{}", written.returns_bool ? "iterator" : "async", role.empty() ? "" : " ", role);
  } else if (made.kind != MadeType::Kind::function_object || written.method != "Invoke") {
    role = fmt::format("{} {}", made.role, own_name_of(written.method));
  }
  return place;
}

std::string parameter_list(const SourcePlace& place, const WrittenMethod& written, TypePrinter printer) {
  if (written.parameters.empty()) return {};
  for (const TypeSyntax::Part& part : place.types) {
    for (std::string& name : printer.arguments_of(part)) printer.type_parameters.push_back(std::move(name));
  }
  std::vector<std::string> types;
  for (const TypeSyntax& parameter : parse_parameters(written.parameters))
    types.push_back(printer.print(parameter));
  return fmt::format("({})", fmt::join(types, ", "));
}

std::string joined_by_dots(std::initializer_list<std::string_view> names) {
  std::string text;
  for (const std::string_view name : names) text.append(text.empty() || name.empty() ? "" : ".").append(name);
  return text;
}

}  // namespace

NameForms source_forms(const WrittenMethod& method) {
  const TypeSyntax type = parse_type(method.type, method.name_space_size);
  const SourcePlace place = source_place_of(type, method);
  const TypePrinter printer{method.dialect};
  const TypePrinter brief_printer{.dialect = method.dialect, .with_arguments = false};

  std::string_view keyword;
  if (place.method.member == ".ctor") keyword = "new ";
  if (place.method.member == ".cctor") keyword = "static ";
  const std::string member = keyword.empty() ? without_interface_name_space(place.method.member) : "";
  const std::string role = place.method.role.empty() ? "" : fmt::format(" ({})", place.method.role);
  const auto form = [&](std::string_view owner, std::string_view parameters) {
    return fmt::format("{}{}{}{}", keyword, joined_by_dots({owner, member, place.method.local}), parameters,
                       role);
  };

  // The parameters of made methods are the compiler's as much as the author's.
  const std::string parameters = role.empty() ? parameter_list(place, method, printer) : "";
  const std::string owner = printer.print(place.types);
  const std::string innermost =
      brief_printer.print(place.types.last(std::min<size_t>(place.types.size(), 1)));
  const std::string_view own = place.method.local.empty() ? own_name_of(member) : place.method.local;
  return {form(joined_by_dots({type.name_space, owner}), parameters),
          form(owner, parameters),
          form(owner, {}),
          form(brief_printer.print(place.types), {}),
          form(innermost, {}),
          own.empty() ? form(innermost, {}) : std::string(own) + role};
}

NameForms source_type_forms(std::string_view type) {
  const TypeSyntax syntax = parse_type(type);
  const auto form = [&syntax](std::string_view name_space, const TypePrinter& printer, size_t skipped = 0) {
    return joined_by_dots({name_space, printer.print(std::span(syntax.parts).subspan(skipped))}) +
           syntax.suffix;
  };
  const TypePrinter brief_printer{.with_arguments = false};
  const std::string innermost = form({}, brief_printer, syntax.parts.size() - 1);
  return {form(syntax.name_space, {.with_name_spaces = true}),
          form(syntax.name_space, {}),
          form({}, {}),
          form({}, brief_printer),
          innermost,
          innermost};
}

std::vector<std::string> abridged_type_names(std::string_view type) {
  const TypeSyntax syntax = parse_type(type);
  const auto generic = std::find_if(syntax.parts.rbegin(), syntax.parts.rend(),
                                    [](const TypeSyntax::Part& part) { return !part.arguments.empty(); });
  if (generic == syntax.parts.rend()) return {};
  const TypePrinter brief_printer{.with_arguments = false};
  const std::string outline = brief_printer.print(syntax.parts) + syntax.suffix;
  const size_t brackets = outline.rfind("<>");
  if (brackets == std::string::npos) return {};
  const auto with = [&](const std::string& arguments) {
    return std::string(outline).insert(brackets + 1, arguments);
  };

  const std::vector<std::string> arguments = brief_printer.arguments_of(*generic);
  const std::string others = arguments.size() > 1 ? "..., " : "";
  const TypeSyntax& last = generic->arguments.back();
  return {with(fmt::format("{}", fmt::join(arguments, ", "))), with(others + arguments.back()),
          with(others + brief_printer.print(std::span(last.parts).last(1)) + last.suffix)};
}

std::string display_type_name(std::string_view type) {
  return TypePrinter().print(parse_type(type));
}

bool type_name_contains(std::string_view type, std::string_view part) {
  if (contains_ignoring_case(type, part)) return true;
  const NameForms forms = source_type_forms(type);
  return std::any_of(forms.begin(), forms.end(),
                     [part](const std::string& form) { return contains_ignoring_case(form, part); });
}

}  // namespace pvanalyze

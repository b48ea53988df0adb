// Methods and types as their source has them: "Store.Inner (async)", "List<T>.Add(T)", "new Cart(int)".
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/symbols/type_syntax.h"

namespace pvanalyze {

// From the longest to the shortest. Each also lacks what the one before it does.
enum class NameForm : uint8_t {
  qualified,               // Shop.Cart<int>.Line.Add(int)
  usual,                   // Cart<int>.Line.Add(int)
  without_parameters,      // Cart<int>.Line.Add
  without_type_arguments,  // Cart<>.Line.Add
  without_outer_types,     // Line.Add
  bare,                    // Add
};

using NameForms = std::array<std::string, static_cast<size_t>(NameForm::bare) + 1>;

// The parts of a method's name, as its runtime wrote them.
struct WrittenMethod {
  NameDialect dialect = NameDialect::clr;
  std::string_view type;  // with its namespace
  size_t name_space_size = 0;
  std::string_view method;
  std::string_view parameters;
  bool returns_bool = false;  // which tells an iterator's MoveNext from an async method's
};

NameForms source_forms(const WrittenMethod& method);

// A type has no parameters to lose, so it loses the namespaces of its arguments and then its own:
// "Shop.Box<Shop.Item>", "Shop.Box<Item>", "Box<Item>", "Box<>".
NameForms source_type_forms(std::string_view type);

// Ever shorter names between "Box<Key, List<Item>>" and "Box<>". The last argument stays longest: it is a
// dictionary's value, and the method of an AsyncStateMachineBox.
std::vector<std::string> abridged_type_names(std::string_view type);

// "List<Visit>" for "System.Collections.Generic.List`1[Clinic.Visit]".
std::string display_type_name(std::string_view type);

// Whether `part` is in the type's name, or in one of its forms, ignoring case.
bool type_name_contains(std::string_view type, std::string_view part);

}  // namespace pvanalyze

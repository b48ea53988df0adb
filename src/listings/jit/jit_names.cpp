#include "pvanalyze/listings/jit/jit_names.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/base/errors.h"

namespace pvanalyze::jit {
namespace {

// The JIT's patterns have no escapes, but "?" stands for any byte.
std::string as_filter_text(std::string_view name) {
  std::string text(name);
  const auto is_special = [](char letter) {
    return letter <= ' ' || letter > '~' ||
           std::string_view("!:[]()\"").find(letter) != std::string_view::npos;
  };
  std::replace_if(text.begin(), text.end(), is_special, '?');
  return text;
}

// Its last part may be a method, a property, a local function or a type.
std::string filter_for_name(std::string_view name) {
  size_t own_at = name.rfind('.') + 1;
  if (name.ends_with(".ctor") || name.ends_with(".cctor")) --own_at;
  const std::string_view outer = name.substr(0, std::max<size_t>(own_at, 1) - 1);
  return fmt::format(
      "*{type}*:{own} *{type}*:?et_{own} *:*.{own} "           // as written, or for an interface
      "*{type}*<{own}>*:* *{type}*:<{own}>* *:<*>g__{own}|* "  // what the compiler made from it
      "*{own}:* *{own}`*:* *{own}+*:*",
      fmt::arg("type", as_filter_text(outer.substr(outer.rfind('.') + 1))),
      fmt::arg("own", as_filter_text(name.substr(own_at))));
}

}  // namespace

// The JIT writes types much as Mono does: "int" has 32 bits.
FrameName read_method_name(std::string_view name) {
  const size_t open = std::min(name.find('('), name.size());
  const size_t close = std::min(name.find(')', open), name.size() - 1) + 1;
  const size_t method_at = name.rfind(':', open) + 1;
  const std::string_view method = name.substr(method_at, open - method_at);
  const std::string_view result = name.substr(close).starts_with(":bool") ? "bool" : "";
  return FrameName::of_method(
      "",
      {name.substr(0, std::max<size_t>(method_at, 1) - 1), method.substr(0, method.find('[')),
       fmt::format("{}{}", result, name.substr(open, close - open))},
      NameDialect::mono);
}

std::string filter_for(const FrameName& method) {
  return fmt::format("{}:{}", as_filter_text(method.type()), as_filter_text(method.method()));
}

std::string filter_for(const MethodPatterns& patterns) {
  std::vector<std::string> filters;
  for (const MethodPattern& pattern : patterns) {
    if (pattern.is_token()) throw UsageError("the JIT knows no tokens; give --method the method's name");
    filters.push_back(filter_for_name(pattern.name()));
  }
  return fmt::format("{}", fmt::join(filters, " "));
}

}  // namespace pvanalyze::jit

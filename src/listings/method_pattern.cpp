#include "pvanalyze/listings/method_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

// A pattern and a method's printed names are all reduced to this, and then compared.
struct PlainName {
  std::string name;
  std::optional<std::string> detail;  // the parameters, or a role such as "async"
  bool is_role = false;
};

// Just past the bracket that closes the one at `open`.
size_t end_of_brackets(std::string_view text, size_t open) {
  int depth = 0;
  for (size_t at = open; at < text.size(); ++at) {
    if (text[at] == '<' || text[at] == '[' || text[at] == '(') ++depth;
    if (text[at] == '>' || text[at] == ']' || text[at] == ')') --depth;
    if (depth == 0) return at + 1;
  }
  return text.size();
}

// A bracket that begins a part is the compiler's, as in "<Save>d__3", and stays.
std::string without_type_arguments(std::string_view name) {
  std::string plain;
  for (size_t at = 0; at < name.size();) {
    const char letter = name[at];
    const bool follows_word =
        !plain.empty() && plain.back() != '.' && plain.back() != '<' && plain.back() != '*';
    if (letter == '`') {
      at = name.find_first_not_of(decimal_digits, at + 1);
    } else if (follows_word && (letter == '<' || letter == '[')) {
      at = end_of_brackets(name, at);
    } else {
      plain += letter == '+' || letter == '/' || letter == ':' ? '.' : letter;
      at += name.substr(at).starts_with("::") ? 2 : 1;
    }
  }
  return plain;
}

PlainName plain_name_of(std::string_view printed) {
  PlainName plain;
  const size_t open = printed.find('(');
  if (open != std::string_view::npos) {
    plain.detail = fold_case(printed.substr(open, end_of_brackets(printed, open) - open));
    std::erase(*plain.detail, ' ');
    plain.is_role = open > 0 && printed[open - 1] == ' ';
  }
  plain.name = without_type_arguments(trim(printed.substr(0, open)));
  if (plain.name.starts_with("new ")) plain.name = plain.name.substr(4) + "..ctor";
  if (plain.name.starts_with("static ")) plain.name = plain.name.substr(7) + "..cctor";
  return plain;
}

size_t parameter_count_of(std::string_view list) {
  size_t count = list.size() > 2 ? 1 : 0;
  for (size_t at = 1; at < list.size();) {
    if (list[at] == ',') ++count;
    at = list[at] == '<' || list[at] == '[' || list[at] == '(' ? end_of_brackets(list, at) : at + 1;
  }
  return count;
}

bool matches_wildcards(std::string_view pattern, std::string_view text) {
  const std::vector<std::string_view> pieces = split(pattern, '*');
  if (pieces.size() == 1) return pattern == text;
  if (!text.starts_with(pieces.front())) return false;
  text.remove_prefix(pieces.front().size());
  for (size_t index = 1; index + 1 < pieces.size(); ++index) {
    const size_t at = text.find(pieces[index]);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + pieces[index].size());
  }
  return text.ends_with(pieces.back());
}

// Whether the name's last parts match.
bool ends_like(const std::string& name, const std::string& pattern) {
  return matches_wildcards("*." + pattern, "." + name);
}

// "cart.total" for "cart.get_total".
std::string property_name_of(std::string name) {
  const size_t own = name.rfind('.') + 1;
  if (name.compare(own, 4, "get_") == 0 || name.compare(own, 4, "set_") == 0) name.erase(own, 4);
  return name;
}

// Tables print " Cart.cs:191" after a name.
std::string_view without_source_line(std::string_view text) {
  const size_t colon = text.find_last_not_of(decimal_digits);
  const bool has_line = colon != std::string_view::npos && colon + 1 < text.size() && text[colon] == ':';
  return has_line ? text.substr(0, text.rfind(' ')) : text;
}

std::optional<uint32_t> token_in(std::string_view text) {
  if (!text.starts_with("0x") && !text.starts_with("0X")) return std::nullopt;
  uint32_t token = 0;
  const auto [end, error] = std::from_chars(text.data() + 2, text.data() + text.size(), token, 16);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(token) : std::nullopt;
}

}  // namespace

MethodPattern::MethodPattern(std::string_view typed) : typed_(typed), token_(token_in(trim(typed))) {
  std::string_view text = without_source_line(trim(typed));
  if (const size_t mark = text.find('!'); mark < text.find_first_of("(<[")) {
    module_ = text.substr(0, mark);
    text.remove_prefix(mark + 1);
  }
  // A table cuts off the start of a name that is too long.
  PlainName plain = plain_name_of(text.starts_with("...") ? fmt::format("*{}", text.substr(3)) : text);
  if (plain.name.empty())
    throw UsageError(fmt::format("--method takes a name such as Cart.Add, and '{}' has none", typed));
  name_ = std::move(plain.name);
  folded_name_ = fold_case(name_);
  detail_ = std::move(plain.detail);
}

MethodPattern::Fit MethodPattern::fit(const Function& method) const {
  if (token_) return method.token == *token_ ? Fit::exact : Fit::none;
  const FrameName& name = method.name;
  if (!module_.empty() && !name.module().empty() && !equals_ignoring_case(module_, name.module()))
    return Fit::none;
  const Fit as_stored = fit(fmt::format("{}{}", name.qualified_method(), name.parameters()));
  return as_stored == Fit::exact ? as_stored : std::max(as_stored, fit(name.display(NameForm::qualified)));
}

MethodPattern::Fit MethodPattern::fit(std::string_view printed) const {
  const PlainName plain = plain_name_of(printed);
  const std::string name = fold_case(plain.name);
  if (!ends_like(name, folded_name_) && !ends_like(property_name_of(name), folded_name_))
    return !detail_ && ends_like(name, folded_name_ + ".*") ? Fit::in_type : Fit::none;
  // "Cart (closure constructor)" has no name but its type's.
  if (!detail_ && plain.is_role && plain.detail->starts_with("(closure")) return Fit::in_type;
  if (!detail_) return plain.is_role ? Fit::made_from : Fit::exact;
  if (detail_ == plain.detail) return Fit::exact;
  const bool is_overload =
      !plain.is_role && plain.detail && parameter_count_of(*plain.detail) == parameter_count_of(*detail_);
  return is_overload ? Fit::overload : Fit::none;
}

std::vector<size_t> choose_methods(const MethodPatterns& patterns, const std::vector<Function>& methods,
                                   MethodPattern::Fit good_enough) {
  using Fit = MethodPattern::Fit;
  std::vector<bool> is_chosen(methods.size());
  for (const MethodPattern& pattern : patterns) {
    std::vector<Fit> fits;
    Fit best = Fit::in_type;
    for (const Function& method : methods) best = std::max(best, fits.emplace_back(pattern.fit(method)));
    for (size_t index = 0; index < methods.size(); ++index) {
      if (fits[index] >= std::min(best, good_enough)) is_chosen[index] = true;
    }
  }
  std::vector<size_t> chosen;
  for (size_t index = 0; index < methods.size(); ++index) {
    if (is_chosen[index]) chosen.push_back(index);
  }
  return chosen;
}

}  // namespace pvanalyze

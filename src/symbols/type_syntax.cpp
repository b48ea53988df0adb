#include "pvanalyze/symbols/type_syntax.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>

#include "pvanalyze/base/limits.h"

namespace pvanalyze {
namespace {

// Far above any real name. They keep a hostile one from growing without measure when it is printed.
constexpr size_t longest_parsed_name = 8192;
constexpr size_t largest_arity = 64;

// Words before a type that C# does not write.
constexpr auto type_prefixes = std::to_array<std::string_view>({"class ", "value class ", "valuetype "});
constexpr auto modifier_prefixes =
    std::to_array<std::string_view>({"required_modifier ", "optional_modifier "});

class TypeParser {
 public:
  explicit TypeParser(std::string_view text) : rest_(text) {}

  bool is_done() const { return rest_.empty(); }

  TypeSyntax type(size_t depth, size_t name_space_size = std::string_view::npos) {
    const size_t whole_size = rest_.size();
    skip_prefixes();
    const size_t skipped = std::min(whole_size - rest_.size(), name_space_size);  // The size includes them.
    TypeSyntax type;
    type.name_space =
        name_space_size <= whole_size ? rest_.substr(0, name_space_size - skipped) : name_space_of(rest_);
    rest_.remove_prefix(type.name_space.size());
    if (!type.name_space.empty()) take(".");
    do {
      type.parts.push_back(part(depth));
    } while (take("+") || take("/") || take("."));
    if (rest_.starts_with('[') && !at_array()) type.parts.back().arguments = list(']', depth);
    share_out_arguments(type.parts);
    read_suffix(type);
    return type;
  }

  // From the opening bracket to the closing one.
  std::vector<TypeSyntax> list(char close, size_t depth) {
    std::vector<TypeSyntax> types;
    rest_.remove_prefix(1);
    while (!rest_.empty() && rest_.front() != close) {
      // Reflection puts each argument in brackets of its own, with its assembly after a comma.
      const bool has_assembly = close == ']' && take("[");
      if (depth < limits::type_nesting) types.push_back(type(depth + 1));
      if (has_assembly) skip_past("]");
      skip_to(std::string{',', close});
      take(",");
    }
    take({&close, 1});
    return types;
  }

 private:
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  // Up to one of `stops` that is not in brackets.
  void skip_to(std::string_view stops) {
    for (int depth = 0; !rest_.empty(); rest_.remove_prefix(1)) {
      const char letter = rest_.front();
      if (depth <= 0 && stops.find(letter) != std::string_view::npos) return;
      if (letter == '<' || letter == '[' || letter == '(') ++depth;
      if (letter == '>' || letter == ']' || letter == ')') --depth;
    }
  }

  void skip_past(std::string_view stop) {
    skip_to(stop);
    take(stop);
  }

  void skip_prefixes() {
    const auto taken = [this](std::string_view prefix) { return take(prefix); };
    take(" ");
    while (std::any_of(modifier_prefixes.begin(), modifier_prefixes.end(), taken)) skip_past(" ");
    if (std::any_of(type_prefixes.begin(), type_prefixes.end(), taken) && take("[")) skip_past("]");
  }

  TypeSyntax::Part part(size_t depth) {
    const std::string_view start = rest_;
    if (take("<")) skip_past(">");  // as in <Main>d__1
    rest_.remove_prefix(std::min(rest_.find_first_of("+/.`<>[](),&*"), rest_.size()));
    TypeSyntax::Part part{start.substr(0, start.size() - rest_.size())};
    if (take("`")) {
      const char* const end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), part.arity).ptr;
      rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
      part.arity = std::min(part.arity, largest_arity);
    }
    if (rest_.starts_with('<')) part.arguments = list('>', depth);
    return part;
  }

  // CoreCLR lists the arguments of all the nested types after the innermost.
  static void share_out_arguments(std::vector<TypeSyntax::Part>& parts) {
    std::vector<TypeSyntax>& all = parts.back().arguments;
    for (TypeSyntax::Part& outer : std::span(parts).first(parts.size() - 1)) {
      if (!outer.arguments.empty() || outer.arity > all.size()) continue;
      const auto end = all.begin() + static_cast<ptrdiff_t>(outer.arity);
      outer.arguments.assign(std::make_move_iterator(all.begin()), std::make_move_iterator(end));
      all.erase(all.begin(), end);
    }
  }

  // "[]", "[,]" or "[0...,0...]"
  bool at_array() const {
    const size_t end = rest_.find_first_not_of("0123456789.,*", 1);
    return rest_.starts_with('[') && end != std::string_view::npos && rest_[end] == ']';
  }

  void read_suffix(TypeSyntax& type) {
    while (at_array() || rest_.starts_with('*')) {
      const std::string_view mark = rest_.substr(0, at_array() ? rest_.find(']') + 1 : 1);
      std::copy_if(mark.begin(), mark.end(), std::back_inserter(type.suffix),
                   [](char letter) { return letter != '.' && (letter < '0' || letter > '9'); });
      rest_.remove_prefix(mark.size());
    }
    type.is_reference = take("&");
  }

  std::string_view rest_;
};

}  // namespace

// Up to the last dot among plain words. What stands before a type that the compiler made is a type too.
std::string_view name_space_of(std::string_view type) {
  std::string_view words = type.substr(0, type.find_first_of("+/`<>[](),&*"));
  if (words.ends_with('.')) words.remove_suffix(1);
  const size_t dot = words.rfind('.');
  return words.substr(0, dot == std::string_view::npos ? 0 : dot);
}

TypeSyntax parse_type(std::string_view text, size_t name_space_size) {
  if (text.size() > longest_parsed_name) return {{}, {{text}}};
  TypeParser parser(text);
  TypeSyntax type = parser.type(0, name_space_size);
  if (!parser.is_done()) return {{}, {{text}}};
  return type;
}

std::vector<TypeSyntax> parse_parameters(std::string_view text) {
  if (text.size() > longest_parsed_name) return {{{}, {{"..."}}}};
  return text.empty() ? std::vector<TypeSyntax>() : TypeParser(text).list(')', 0);
}

}  // namespace pvanalyze

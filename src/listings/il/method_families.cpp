#include "pvanalyze/listings/il/method_families.h"

#include <map>
#include <set>

#include "pvanalyze/listings/il/signature_codes.h"
#include "pvanalyze/listings/il/token_names.h"
#include "pvanalyze/symbols/made_names.h"
#include "pvanalyze/symbols/metadata/compressed.h"
#include "pvanalyze/symbols/metadata/rows.h"

namespace pvanalyze::il {
namespace {

// "<>m__Finally1" is part of an iterator, and "_Lambda$__1-0" is Visual Basic's.
bool is_made_method(std::string_view name) {
  return !read_made_method(name).role.empty() || name.starts_with("<>") || name.starts_with("_Lambda$");
}

// The method that holds the source's code, if the type is a state machine or a function object.
std::string_view working_method_of(std::string_view type) {
  const MadeType::Kind kind = read_made_type(type).kind;
  if (kind == MadeType::Kind::state_machine || type.starts_with("VB$StateMachine_")) return "MoveNext";
  return kind == MadeType::Kind::function_object ? "Invoke" : "";
}

class MadeMethods {
 public:
  explicit MadeMethods(const Assembly& assembly) : assembly_(assembly), tables_(assembly.tables()) {
    for (const Token method : assembly.all(Table::method_def)) {
      const Token type = assembly.owner_of(method);
      const std::string_view name = tables_.row<metadata::MethodDef>(method.row).name;
      if (is_made_method(name)) by_name_[{type, name}] = method;
      if (name == working_method_of(tables_.row<metadata::TypeDef>(type.row).name)) by_type_[type] = method;
    }
  }

  // The made method that an operand names, or that runs the made type of which it names a member.
  std::optional<Token> reached_by(Token operand) const {
    if (operand.table == Table::method_spec) operand = tables_.row<metadata::MethodSpec>(operand.row).method;
    Token type;
    std::string_view name;
    if (operand.table == Table::member_ref) {
      const auto member = tables_.row<metadata::MemberRef>(operand.row);
      type = definition_of(member.owner);
      name = member.name;
    } else if (operand.table == Table::method_def || operand.table == Table::field) {
      type = assembly_.owner_of(operand);
      if (operand.table == Table::method_def) name = tables_.row<metadata::MethodDef>(operand.row).name;
    }
    if (const auto found = by_name_.find({type, name}); found != by_name_.end()) return found->second;
    const auto found = by_type_.find(type);
    return found == by_type_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  // Generic code names even the members of its own type through an instance of that type.
  Token definition_of(Token type) const {
    if (type.table != Table::type_spec) return type;
    ByteReader signature(tables_.row<metadata::TypeSpec>(type.row).signature);
    if (static_cast<Element>(signature.u8()) != Element::generic_instance) return {};
    signature.skip(1);
    return metadata::read_type_token(signature);
  }

  const Assembly& assembly_;
  const metadata::Metadata& tables_;
  std::map<std::pair<Token, std::string_view>, Token> by_name_;
  std::map<Token, Token> by_type_;
};

}  // namespace

std::vector<Token> find_methods(const Assembly& assembly, const MethodPatterns& patterns) {
  // Naming every method only to choose it would take a quarter of the time of listing them.
  if (patterns.size() == 1 && patterns.front().typed() == "*") return assembly.all(Table::method_def);

  const TokenNames names(assembly);
  std::vector<Function> methods;
  for (const Token method : assembly.all(Table::method_def))
    methods.push_back({.name = names.of_method(method), .token = method.value()});

  const MadeMethods made(assembly);
  std::vector<Token> found;
  std::set<Token> seen;
  const auto add = [&](std::optional<Token> method) {
    if (method && seen.insert(*method).second) found.push_back(*method);
  };
  size_t followed = 0;
  for (const size_t chosen : choose_methods(patterns, methods, MethodPattern::Fit::exact)) {
    add(Token::of(methods[chosen].token));
    for (; followed < found.size(); ++followed) {
      const Body body = assembly.body_of(found[followed]).value_or(Body());
      for (const Instruction& instruction : body.instructions) {
        if (instruction.opcode->operand == Operand::token) add(made.reached_by(instruction.token()));
      }
    }
  }
  return found;
}

}  // namespace pvanalyze::il

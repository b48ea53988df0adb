#include "pvanalyze/listings/il/il_listing.h"

#include <fmt/ranges.h>

#include "variable_names.h"

namespace pvanalyze::il {
namespace {

std::string branch_labels_of(const Instruction& instruction) {
  std::vector<std::string> labels;
  for (const int64_t target : instruction.branch_targets()) labels.push_back(label_of(target));
  return instruction.opcode->operand == Operand::branches ? fmt::format("({})", fmt::join(labels, ", "))
                                                          : labels.front();
}

// Of any operand but a token.
std::string operand_text_of(const Instruction& instruction) {
  ByteReader operand(instruction.operand);
  switch (instruction.opcode->operand) {
    case Operand::int8: return fmt::to_string(int{operand.read<int8_t>()});
    case Operand::int32: return fmt::to_string(operand.read<int32_t>());
    case Operand::int64: return fmt::to_string(operand.i64());
    case Operand::float32: return fmt::to_string(operand.read<float>());
    case Operand::float64: return fmt::to_string(operand.read<double>());
    case Operand::variable8:
    case Operand::variable16: return fmt::to_string(operand.unsigned_of(operand.remaining()));
    case Operand::branch8:
    case Operand::branch32:
    case Operand::branches: return branch_labels_of(instruction);
    default: return {};
  }
}

std::string_view keyword_of(Clause::Kind kind) {
  switch (kind) {
    case Clause::Kind::typed: return "catch";
    case Clause::Kind::filter: return "filter";
    case Clause::Kind::finally: return "finally";
    case Clause::Kind::fault: return "fault";
  }
  return {};
}

}  // namespace

std::string label_of(int64_t offset) {
  return fmt::format("IL_{:04x}", offset);
}

Listing Lister::list(Token method) {
  Listing listing{method, names_.of_method(method)};
  listing.signature = name_token(method, listing);
  const std::optional<Body> body = assembly_.body_of(method);
  if (!body) return listing;
  listing.code_size = body->code_size;
  listing.max_stack = body->max_stack;
  if (std::optional<std::vector<std::string>> locals = names_.of_locals(body->locals)) {
    listing.locals = std::move(*locals);
  } else {
    listing.damage = "the signature of its locals is damaged";
  }

  const VariableNames variables(assembly_, pdb_, method);
  listing.instructions.reserve(body->instructions.size());
  for (const Instruction& instruction : body->instructions) {
    const auto token =
        instruction.opcode->operand == Operand::token ? std::optional(instruction.token()) : std::nullopt;
    listing.instructions.push_back({instruction.offset, instruction.opcode->name,
                                    token ? name_token(*token, listing) : operand_text_of(instruction), token,
                                    variables.used_by(instruction)});
  }
  for (const Clause& clause : body->clauses) {
    ListedClause listed{clause, keyword_of(clause.kind)};
    if (clause.kind == Clause::Kind::typed)
      listed.caught_type = name_token(Token::of(clause.type_or_filter), listing);
    listing.clauses.push_back(std::move(listed));
  }
  if (pdb_ != nullptr) add_statements(listing);
  if (!body->damage.empty()) listing.damage = body->damage;
  return listing;
}

std::string Lister::name_token(Token token, Listing& listing) {
  if (std::optional<std::string> name = names_.of_operand(token)) return std::move(*name);
  listing.damage = "it has a token whose metadata is missing or damaged";
  return fmt::format("{:#010x}", token.value());
}

void Lister::add_statements(Listing& listing) {
  const std::vector<pdb::SequencePoint> points = pdb_->sequence_points(listing.token.value());
  auto point = points.begin();
  std::optional<size_t> current;
  for (ListedInstruction& instruction : listing.instructions) {
    for (; point != points.end() && point->il_offset <= instruction.offset; ++point) {
      std::optional<Statement> statement = sources_.statement(*pdb_, *point);
      current = statement ? std::optional(listing.statements.size()) : std::nullopt;
      if (statement) listing.statements.push_back(std::move(*statement));
    }
    instruction.statement = current;
  }
}

}  // namespace pvanalyze::il

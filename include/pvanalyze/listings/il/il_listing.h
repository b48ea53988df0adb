// A method's IL with names for its tokens and variables, and with the source that it was made from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/listings/il/token_names.h"
#include "pvanalyze/listings/source_files.h"

namespace pvanalyze::il {

struct ListedInstruction {
  uint32_t offset = 0;
  std::string_view opcode;
  std::string operand;  // empty if it has none
  std::optional<Token> token;
  std::string variable;             // the name of the argument or local that it uses, if that is known
  std::optional<size_t> statement;  // its index in the listing; nothing for code that the compiler added
};

struct ListedClause {
  Clause clause;
  std::string_view kind;  // "catch", "filter", "finally" or "fault"
  std::optional<std::string> caught_type;
};

struct Listing {
  Token token;
  FrameName name;
  std::string signature;
  std::optional<uint32_t> code_size;  // nothing without a body
  uint32_t max_stack = 0;
  std::vector<std::string> locals;  // their types
  std::vector<ListedInstruction> instructions;
  std::vector<ListedClause> clauses;
  std::vector<Statement> statements;
  std::string_view damage;  // empty if the listing is whole

  // Null if it has none.
  const Statement* statement_of(const ListedInstruction& instruction) const {
    return instruction.statement ? &statements[*instruction.statement] : nullptr;
  }
};

// "IL_002a"
std::string label_of(int64_t offset);

// What it is given must outlive it. The PDB may be null.
class Lister {
 public:
  Lister(const Assembly& assembly, const pdb::PortablePdb* pdb, SourceFiles& sources)
      : assembly_(assembly), names_(assembly), pdb_(pdb), sources_(sources) {}

  Listing list(Token method);

 private:
  std::string name_token(Token token, Listing& listing);
  void add_statements(Listing& listing);

  const Assembly& assembly_;
  TokenNames names_;
  const pdb::PortablePdb* pdb_;
  SourceFiles& sources_;
};

}  // namespace pvanalyze::il

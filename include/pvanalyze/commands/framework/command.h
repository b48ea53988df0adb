// What every command is. docs/architecture.md says how to add one.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/commands/framework/options.h"
#include "pvanalyze/commands/framework/session.h"

namespace pvanalyze {

struct Definition {
  std::string_view name;
  std::string_view summary;
  std::string description;                   // paragraphs, one to a line; an indented line is kept as it is
  std::vector<std::string_view> examples;    // each what follows "pvanalyze"
  const Topic* topic = &topics::everything;  // what its traces must hold
  bool opens_traces = true;  // false if its operands are something else; it then has no option about traces
  bool may_open_trace = false;  // it has those options all the same, and calls Session::open_trace itself
  bool can_warn = false;        // it has --strict all the same
  std::vector<Format> formats{Format::text, Format::json};  // the first is the default
  std::vector<std::string> tables;  // the JSON keys of its tables, the main one first; any adds --format csv
  std::vector<std::string_view> operands{"TRACE"};
  std::string_view optional_operand;         // it follows the others
  std::vector<std::string> operand_choices;  // empty if operands are paths
  bool takes_window = true;
  std::string_view alias;
  Secrets secrets = Secrets::masked;  // shown by a command whose job is to print its input as it is
};

// An object serves one run. Its members hold the values of its options.
class Command {
 public:
  virtual ~Command() = default;

  virtual Definition definition() const = 0;

  // Only its own: those that all commands share follow from the definition.
  virtual void declare(Options& /*options*/) {}

  // Throws UsageError for options that make no sense together. No input has been opened yet.
  virtual void check() const {}

  [[nodiscard]] virtual Outcome run(Session& session) = 0;
};

using Commands = std::vector<std::unique_ptr<Command>>;

// In the order of the man page.
Commands registered_commands();

}  // namespace pvanalyze

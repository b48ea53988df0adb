// A command together with all its options: its own, and the shared ones that its definition calls for.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pvanalyze/commands/framework/command.h"

namespace pvanalyze::cli {

// The options point into it, so it stays where it is.
class Invocation {
 public:
  explicit Invocation(std::unique_ptr<Command> command);
  Invocation(const Invocation&) = delete;
  Invocation& operator=(const Invocation&) = delete;

  Command& command() { return *command_; }
  Settings& settings() { return settings_; }
  const Definition& definition() const { return definition_; }
  const std::vector<Option>& options() const { return options_.all(); }

  // Where the words after `--` go. Null unless the command can start a program.
  std::vector<std::string>* program() const { return options_.program(); }

  std::span<const Option> own_options() const { return std::span(options()).first(own_option_count_); }
  std::span<const Option> shared_options() const { return std::span(options()).subspan(own_option_count_); }

  // Its own, and the shared ones whose choices differ from command to command.
  std::vector<const Option*> particular_options() const;

  // Its name, and its alias if it has one.
  std::vector<std::string> names() const;

  // "pvanalyze diff BASE NEW [options]"
  std::string usage() const;

 private:
  void declare_output_options();
  void declare_show_secrets();
  void declare_strict();
  void declare_trace_options();
  void record_when_given(Option& option);

  std::unique_ptr<Command> command_;
  Definition definition_;
  Settings settings_;
  Options options_;
  size_t own_option_count_ = 0;
};

using Invocations = std::vector<std::unique_ptr<Invocation>>;

// Every command, with those that describe the program itself at the end.
Commands all_commands();
Invocations all_invocations();

// The shared options that are the same wherever they are taken, each once.
std::vector<const Option*> common_options(const Invocations& invocations);

}  // namespace pvanalyze::cli

// The ways in which a run fails. Each has an exit code of its own, given in cli/run.cpp.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace pvanalyze {

// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The input cannot be read, or is no trace.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, std::vector<std::string> list = {})
      : std::runtime_error(message), list_(std::move(list)) {}

  // Lines that follow the message. They are kept apart from it because a line break in a message is escaped.
  const std::vector<std::string>& list() const { return list_; }

 private:
  std::vector<std::string> list_;
};

// The result cannot be written.
class OutputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Whoever read the output has gone, as `head` does. That is no failure.
class ClosedPipe : public std::runtime_error {
 public:
  ClosedPipe() : std::runtime_error("the pipe was closed") {}
};

}  // namespace pvanalyze

// The ways in which a run fails. Each has an exit code of its own, given in cli/run.cpp.
#pragma once

#include <stdexcept>

namespace pvanalyze {

// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The input cannot be read, or is no trace.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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

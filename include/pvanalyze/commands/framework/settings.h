// What the command line says that is the same for every command.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/base/secrets.h"
#include "pvanalyze/report/format.h"
#include "pvanalyze/trace/clock.h"

namespace pvanalyze {

struct Settings {
  std::vector<std::string> operands;
  Format format = Format::text;
  bool compact = false;
  std::vector<std::string> tables;  // those that the command can print as CSV
  std::string table;                // empty if the command may choose
  std::string output;               // empty if the command may choose
  Window window;
  std::vector<std::string> shaping_options;  // those that change what the result holds, as typed
  std::string process;
  std::string entry;
  size_t threads = 0;  // 0 leaves it to the machine
  bool strict = false;
  bool wide = false;
  Secrets secrets = Secrets::masked;
};

}  // namespace pvanalyze

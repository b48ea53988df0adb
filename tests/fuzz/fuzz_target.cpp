// Runs one command line on bytes in memory. The first byte chooses the line, and the rest is the file.
#include <cstdio>
#include <cstdlib>

#include "support/program.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace test = pvanalyze::test;
  if (size == 0) return 0;
  const std::string& line = test::every_command_line()[data[0] % test::every_command_line().size()];
  const test::Result result = test::run(test::Buffer(data + 1, data + size), line);
  if (!test::keeps_the_contract(line, result)) {
    std::fprintf(stderr, "'%s' ended with %d:\n%s%s", line.c_str(), result.code, result.out.c_str(),
                 result.err.c_str());
    std::abort();
  }
  return 0;
}

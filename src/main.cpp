#include "pvanalyze/base/system.h"
#include "pvanalyze/cli/run.h"

int main(int argc, char** argv) {
  return pvanalyze::cli::run(pvanalyze::system::start(argc, argv));
}

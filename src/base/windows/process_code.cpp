#include "pvanalyze/base/process_code.h"

namespace pvanalyze {

std::unique_ptr<ProcessCode> ProcessCode::open(int64_t /*process*/) {
  return nullptr;
}

}  // namespace pvanalyze

// A handle that is closed with its owner.
#pragma once

#include <memory>

#include "wide.h"

namespace pvanalyze {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};

using OwnedHandle = std::unique_ptr<void, HandleCloser>;

}  // namespace pvanalyze

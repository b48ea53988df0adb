// Work that needs a thread of its own, and cannot wait until its result is asked for.
#pragma once

#include <future>
#include <system_error>
#include <utility>

#include "pvanalyze/base/errors.h"

namespace pvanalyze {

// Throws InputError if the system gives no thread.
template <class Function>
auto start_task(Function work) {
  try {
    return std::async(std::launch::async, std::move(work));
  } catch (const std::system_error& error) {
    throw InputError("cannot start a thread: " + error.code().message() +
                     "; see 'ulimit -u', 'ulimit -v' and the container's limit on processes");
  }
}

}  // namespace pvanalyze

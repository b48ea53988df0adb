// What the handlers of Ctrl+C share. Windows calls the one that was added last first.
#pragma once

#include <atomic>

namespace pvanalyze {

// While an Interrupts exists, Ctrl+C does not end the program, so its unfinished file must stay.
inline std::atomic<bool> counts_interrupts;

}  // namespace pvanalyze

// Tells the application's code from that of the runtime, the framework and the operating system.
//
// Where a module lies decides first: what is in a shared framework's folder, the system's folders or the
// NuGet cache is not the application's. Beside the application lie also the framework's own packages, and in
// a self-contained one all of the framework, so there the framework's known names count. Any other library
// that is deployed with the application is a part of it, since a trace does not say who wrote what.
#pragma once

#include "pvanalyze/symbols/frame.h"

namespace pvanalyze {

bool is_application(const Module& module, const FrameName& name);

// Whether that is false for all of a module's frames. It is the slow part of the question.
bool holds_only_platform_code(const Module& module);

}  // namespace pvanalyze

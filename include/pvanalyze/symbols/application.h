// Tells the application's code from that of the runtime, the framework and the operating system.
//
// Where a module lies decides first: what is in a shared framework's folder, the system's folders or the
// NuGet cache is not the application's. Beside the application lie also the framework's own packages, and in
// a self-contained one all of the framework, so there the framework's known names count. Libraries from NuGet
// lie there too, and are told by their names and by where they were built.
#pragma once

#include <string>
#include <string_view>

#include "pvanalyze/symbols/frame.h"

namespace pvanalyze {

bool is_application(const Module& module, const FrameName& name);

// A NativeAOT program is one file with the framework and the runtime. There the symbol of a managed method is
// `Assembly_Namespace_Type__Method`, or `Type__Method` for a built-in type.
bool is_native_aot_method(std::string_view symbol);
bool is_native_aot_application(std::string_view symbol);

// Whether `is_application` is false for all of a module's frames. It is the slow part of the question.
bool holds_only_platform_code(const Module& module);

// Whether a module beside the application is somebody else's library. `entry` is the program's entry
// assembly, or null. In doubt it is not.
bool is_package(const Module& module, const Module* entry);

// `/usr/bin/dotnet /app/Shop.dll serve` gives "Shop", and so does `/app/Shop serve`.
std::string entry_assembly_of(std::string_view command_line);

}  // namespace pvanalyze

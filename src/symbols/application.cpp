#include "pvanalyze/symbols/application.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/base/text.h"

namespace pvanalyze {
namespace {

// All lists are in lower case, with a space between entries.

constexpr std::string_view platform_folders =
    "/shared/microsoft.netcore.app/ /shared/microsoft.aspnetcore.app/ /shared/microsoft.aspnetcore.all/ "
    "/shared/microsoft.windowsdesktop.app/ /host/fxr/ /.nuget/packages/ /dotnet/store/ "
    "/windows/assembly/ /windows/microsoft.net/assembly/ /windows/system32/ /windows/syswow64/ "
    "/windows/winsxs/ /systemroot/ /lib/mono/";

// Only native code here is the system's: a package may install an application under /usr/lib.
constexpr std::string_view native_folders = "/lib/ /lib64/ /usr/lib/ /usr/lib64/ /system/library/";

// A name counts with whatever follows it after a dot.
constexpr std::string_view framework_names =
    "mscorlib netstandard windowsbase presentationcore presentationframework fsharp.core "
    "internal.runtime interop mono.android java.interop "
    "microsoft.aspnetcore microsoft.bcl microsoft.csharp microsoft.entityframeworkcore microsoft.extensions "
    "microsoft.fsharp microsoft.jsinterop microsoft.maui microsoft.net.http microsoft.visualbasic "
    "microsoft.win32 "
    "coreclr libcoreclr clr clrjit libclrjit clrgc libclrgc hostfxr libhostfxr hostpolicy libhostpolicy "
    "libsystem libmonosgen-2 dotnet vmlinux";

// What may follow "System." in the framework's modules and namespaces.
constexpr std::string_view system_areas =
    "appcontext buffers clientmodel codedom collections commandline componentmodel composition configuration "
    "console core data diagnostics directoryservices drawing dynamic formats globalization identitymodel io "
    "linq management memory net numerics objectmodel private reflection resources runtime security "
    "servicemodel serviceprocess text threading transactions valuetuple web windows xaml xml";

template <class Test>
bool any_entry(std::string_view list, Test test) {
  const std::vector<std::string_view> entries = split(list, ' ');
  return std::any_of(entries.begin(), entries.end(), test);
}

bool is_in_family(std::string_view name, std::string_view families) {
  return any_entry(families, [name](std::string_view family) {
    return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
  });
}

bool has_framework_name(std::string_view original) {
  const std::string name = fold_case(original);
  constexpr std::string_view system = "system.";
  if (name.starts_with(system))
    return is_in_family(std::string_view(name).substr(system.size()), system_areas);
  return name == "system" || is_in_family(name, framework_names);
}

bool lies_with_the_platform(std::string_view original, bool is_native) {
  std::string path = fold_case(original);
  std::replace(path.begin(), path.end(), '\\', '/');
  const auto holds = [&path](std::string_view folder) { return path.find(folder) != std::string::npos; };
  // ASP.NET on .NET Framework runs the application from copies within the framework's folder.
  if (holds("/temporary asp.net files/")) return false;
  if (any_entry(platform_folders, holds) || holds("/windows/microsoft.net/framework")) return true;
  const bool is_shared_library = holds(".so") || holds(".dylib");
  return is_native && is_shared_library &&
         any_entry(native_folders, [&path](std::string_view folder) { return path.starts_with(folder); });
}

bool is_platform_module(const Module& module, bool is_native) {
  return lies_with_the_platform(module.path, is_native) || has_framework_name(module.name);
}

}  // namespace

bool holds_only_platform_code(const Module& module) {
  return is_platform_module(module, false);
}

bool is_application(const Module& module, const FrameName& name) {
  if (name.kind() == FrameName::Kind::label) return false;
  const bool is_managed = name.kind() == FrameName::Kind::method;
  if (is_platform_module(module, !is_managed)) return false;

  // Native code outside any file is the kernel's, or the runtime's stubs.
  if (!is_managed)
    return module.path.find_first_of("/\\") != std::string::npos && !module.path.starts_with("/memfd:");
  // A method that was made at run time has no type, and is counted with whoever called it.
  if (name.type() == "dynamicClass") return false;
  // Of a module that the trace does not describe, only the namespace is left to go by.
  return !module.path.empty() || !has_framework_name(name.name_space());
}

}  // namespace pvanalyze

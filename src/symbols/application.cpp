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
    "/shared/microsoft.windowsdesktop.app/ /host/fxr/ /.nuget/packages/ /dotnet/store/x64/ "
    "/dotnet/store/x86/ /dotnet/store/arm64/ "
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

constexpr std::string_view package_names =
    "akka amazon autofac automapper avalonia awssdk azure benchmarkdotnet bouncycastle castle "
    "communitytoolkit "
    "confluent dapper datadog dnsclient elastic elasticsearch fluentvalidation google graphql grpc hangfire "
    "hotchocolate "
    "humanizer linq2db log4net mailkit marten masstransit mediatr messagepack microsoft.applicationinsights "
    "microsoft.azure microsoft.codeanalysis microsoft.data microsoft.identity microsoft.identitymodel "
    "microsoft.io "
    "microsoft.openapi microsoft.testplatform mimekit mongodb moq mysql mysqlconnector nats newrelic "
    "newtonsoft nhibernate nlog nodatime "
    "npgsql nservicebus nunit opentelemetry oracle orleans pipelines.sockets polly pomelo prometheus "
    "protobuf-net "
    "quartz rabbitmq refit restsharp sentry serilog sixlabors skiasharp sqlitepclraw stackexchange "
    "swashbuckle "
    "system.interactive system.reactive xunit yamldotnet yarp";

// How the path of a PDB begins in a build that is made for publishing: mapped to a neutral root, or on a
// runner of GitHub or Azure.
constexpr std::string_view publishing_roots =
    "/_/ /_1/ /__w/ /home/runner/work/ /home/vsts/work/ /users/runner/work/ d:/a/ c:/projects/";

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

std::string plain_path(std::string_view original) {
  std::string path = fold_case(original);
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

// The first folder of the path under which it was built, such as "/src" or "c:/dev". Empty if it was built
// for publishing, or its PDB is embedded and so has no path.
std::string private_build_root(const Module& module) {
  const std::string path = module.pdb ? plain_path(module.pdb->build_path) : "";
  const size_t first_slash = path.find('/');
  if (first_slash == std::string::npos ||
      any_entry(publishing_roots, [&path](std::string_view root) { return path.starts_with(root); }))
    return "";
  return path.substr(0, path.find('/', first_slash + 1));
}

bool lies_with_the_platform(std::string_view original, bool is_native) {
  const std::string path = plain_path(original);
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

bool is_package(const Module& module, const Module* entry) {
  const bool has_known_name = is_in_family(fold_case(module.name), package_names);
  if (entry == nullptr) return has_known_name;
  if (split(module.name, '.').front() == split(entry->name, '.').front()) return false;
  const std::string own_root = private_build_root(*entry);
  if (own_root.empty()) return has_known_name;
  const std::string root = private_build_root(module);
  return root != own_root && (has_known_name || (module.pdb && root.empty()));
}

std::string entry_assembly_of(std::string_view command_line) {
  const bool is_quoted = command_line.starts_with('"');
  if (is_quoted) command_line.remove_prefix(1);
  const std::string_view program =
      program_name_of(command_line.substr(0, command_line.find(is_quoted ? '"' : ' ', 1)));
  const size_t extension = command_line.find(".dll");
  if (program != "dotnet" || extension == std::string_view::npos) return std::string(program);
  const std::string_view before = command_line.substr(0, extension);
  return std::string(before.substr(before.find_last_of("/\\\" ") + 1));
}

bool is_native_aot_method(std::string_view symbol) {
  return !symbol.starts_with('_') && symbol.find("__") != std::string_view::npos &&
         symbol.find("::") == std::string_view::npos;
}

bool is_native_aot_application(std::string_view symbol) {
  std::string type = fold_case(symbol.substr(0, symbol.find("__")));
  std::replace(type.begin(), type.end(), '_', '.');
  constexpr std::string_view system_private = "s.p";
  return is_native_aot_method(symbol) && type.find('.') != std::string::npos && !has_framework_name(type) &&
         !is_in_family(type, system_private) && !is_in_family(type, package_names);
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

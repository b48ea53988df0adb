#include "pvanalyze/symbols/application.h"

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/name_pattern.h"
#include "pvanalyze/base/text.h"
#include "support/check.h"

namespace pvanalyze::test {
namespace {

bool holds_application(const std::string& path, std::string_view type = "Any.Type") {
  const Module module{std::string(program_name_of(path)), path};
  return is_application(module, FrameName::of_method(module.name, MethodName(type, "Run", "()")));
}

bool is_native_application(const std::string& path) {
  const Module module{std::string(file_name_of(path)), path};
  return is_application(module, FrameName::of_symbol(module.name, "run"));
}

bool pattern_finds(const std::string& pattern, std::string_view name) {
  NamePatterns patterns("--focus");
  patterns.add(pattern);
  return patterns.finds(name);
}

}  // namespace

TEST_CASE("where a module lies says first whose it is", "[application]") {
  CHECK_FALSE(holds_application("/opt/dn/shared/Microsoft.NETCore.App/11.0.0/Brand.New.dll"));
  CHECK_FALSE(holds_application(
      R"(C:\Program Files\dotnet\shared\Microsoft.WindowsDesktop.App\8.0.1\UIAutomation.dll)"));
  CHECK_FALSE(
      holds_application(R"(C:\WINDOWS\Microsoft.Net\assembly\GAC_MSIL\Accessibility\Accessibility.dll)"));
  CHECK_FALSE(holds_application("/home/a/.nuget/packages/dapper/2.1.0/lib/net8.0/Dapper.dll"));
  CHECK(holds_application("/app/Microsoft.Contoso.Web.dll"));
  CHECK(holds_application("/app/System.Billing.dll"));
  CHECK(holds_application("/usr/lib/shop/Shop.dll"));
  CHECK(holds_application("/app/Shop.dll", "Microsoft.Extensions.DependencyInjection.ShopExtensions"));
  CHECK(is_native_application("/app/libsqlite.so"));
  CHECK_FALSE(is_native_application("/usr/lib/x86_64-linux-gnu/libc.so.6"));
}

TEST_CASE("beside the application the framework is known by its names", "[application]") {
  for (const char* const name : {"System.Private.CoreLib.dll", "System.Text.Json.dll", "System.dll",
                                 "Microsoft.Extensions.Hosting.dll", "FSharp.Core.dll"}) {
    CHECK_FALSE(holds_application(std::string("/app/") + name));
    CHECK_FALSE(holds_application(name));
  }
  CHECK_FALSE(is_native_application("/app/libcoreclr.so"));
  CHECK_FALSE(holds_application("", "System.Linq.Enumerable"));
  CHECK(holds_application("", "Shop.Cart"));
}

TEST_CASE("a NuGet library is known by its name, or by where it was built", "[application]") {
  const auto built_at = [](const std::string& name, const std::string& pdb) {
    return Module{name, "/app/" + name + ".dll", PdbIdentity{.build_path = pdb}};
  };
  const Module entry = built_at("Shop.Api", "/src/Api/obj/Shop.Api.pdb");
  CHECK(is_package(built_at("Npgsql", "/_/src/Npgsql/obj/Npgsql.pdb"), nullptr));
  CHECK(is_package(built_at("Unheard.Of", "/_/src/obj/Unheard.Of.pdb"), &entry));
  CHECK(is_package(built_at("Unheard.Of", R"(D:\a\x\obj\Unheard.Of.pdb)"), &entry));
  CHECK_FALSE(is_package(built_at("Billing", "/src/Billing/obj/Billing.pdb"), &entry));
  CHECK_FALSE(is_package(built_at("Dapper", "/src/Dapper/obj/Dapper.pdb"), &entry));
  CHECK_FALSE(is_package(built_at("Shop.Core", "Shop.Core.pdb"), &entry));
  // Where the program itself was built for publishing, that tells nothing.
  const Module published = built_at("Shop.Api", "/_/Api/obj/Shop.Api.pdb");
  CHECK_FALSE(is_package(built_at("Billing", "/_/Billing/obj/Billing.pdb"), &published));
}

TEST_CASE("a command line names the entry assembly", "[application]") {
  CHECK(entry_assembly_of("/usr/bin/dotnet /app/Shop.Api.dll --load Other.dll") == "Shop.Api");
  CHECK(entry_assembly_of(R"("C:\Program Files\dotnet\dotnet.exe" exec "Shop.dll")") == "Shop");
  CHECK(entry_assembly_of("/app/Shop Plugin.dll") == "Shop");
  CHECK(entry_assembly_of("dotnet build") == "dotnet");
}

TEST_CASE("a pattern is a regular expression or plain text, in any case", "[patterns]") {
  CHECK(pattern_finds("Sh(o|u)p(?!x)", "App!SHUP.Run()"));
  CHECK_FALSE(pattern_finds("^Run", "App!Shop.Run()"));
  CHECK(pattern_finds("GRÖ.E", "Größe"));
  CHECK(pattern_finds("\\u00f6", "Größe"));
  CHECK(pattern_finds("Needle$", std::string(50'000, 'x') + "Needle"));
  for (const std::string name : {"App!P+<>c.<<Main>$>b__0_5(int32)", "App!P.Setup(wchar**,class String[])",
                                 "Store.Inner (async)", "[truncated stack]"}) {
    CHECK(pattern_finds(name, name));
    CHECK_FALSE(pattern_finds(name, "App!P.Other()"));
  }
}

TEST_CASE("a pattern that would never finish is an error", "[patterns]") {
  CHECK_THROWS_AS(
      pattern_finds("(\\w+\\.?)+Foo", "System.Threading.PortableThreadPool.WorkerThread.Loop(bool)"),
      UsageError);
}

TEST_CASE("in a NativeAOT program, a symbol's name says whose code it is", "[symbols]") {
  CHECK(is_native_aot_application("App_Depot_Parcel__get_Total"));
  CHECK(is_native_aot_application("Systems_Program__Main"));
  for (const char* const other :
       {"S_P_CoreLib_System_SpanHelpers__Memmove", "System_Linq_System_Linq_Enumerable__Count",
        "String__Equals_2", "Npgsql_Npgsql_NpgsqlCommand__Prepare", "RhpNewFast", "WKS::gc_heap::gc1",
        "ep_rt_aot_volatile_load_uint64_t", "__managed__Main"})
    CHECK_FALSE(is_native_aot_application(other));
}

}  // namespace pvanalyze::test

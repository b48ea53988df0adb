#include "pvanalyze/listings/jit/method_compiler.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <span>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/listings/il/assembler.h"
#include "pvanalyze/listings/il/assembly_facts.h"
#include "pvanalyze/listings/il/token_names.h"
#include "pvanalyze/listings/jit/jit_names.h"
#include "pvanalyze/listings/whole_file.h"
#include "pvanalyze/symbols/metadata/rows.h"
#include "pvanalyze/symbols/type_keywords.h"

namespace pvanalyze::jit {
namespace {

constexpr std::string_view compiling_program_text =
#include "embedded/compile_methods.il.inc"
    ;

// The JIT is told the methods in one variable, whose length is limited, and tries each name on every method.
constexpr size_t methods_per_run = 200;

// 0 for a library that any version can load.
int target_version_of(const il::Assembly& assembly) {
  constexpr std::string_view prefix = ".NETCoreApp,Version=v";
  const std::string framework = il::facts_of(assembly).framework.value_or("");
  int version = 0;
  if (framework.starts_with(prefix))
    std::from_chars(framework.data() + prefix.size(), framework.data() + framework.size(), version);
  return version;
}

// "System.Int32" for "int". Any other name stays as it is.
std::string with_keyword_spelled_out(std::string_view type) {
  for (const BuiltInType& known : built_in_types) {
    if (known.keyword == type) return fmt::format("System.{}", known.in_system);
  }
  return std::string(type);
}

using TypeArguments = std::vector<std::string>;

TypeArguments type_arguments_in(std::string_view list, size_t count) {
  const std::vector<std::string_view> types = split(list, ',');
  TypeArguments arguments;
  for (size_t index = 0; index < count; ++index)
    arguments.push_back(with_keyword_spelled_out(trim(types[std::min(index, types.size() - 1)])));
  return arguments;
}

// The JIT makes code for each value type, and one version that all reference types share. The runtime's name
// for those meets a constraint to any class or interface.
std::set<TypeArguments> usual_type_arguments(const std::vector<il::TypeParameter>& parameters) {
  TypeArguments values;
  TypeArguments references;
  for (const il::TypeParameter parameter : parameters) {
    values.emplace_back(parameter == il::TypeParameter::reference_type ? "System.__Canon" : "System.Int32");
    references.emplace_back(parameter == il::TypeParameter::value_type ? "System.Int32" : "System.__Canon");
  }
  return {values, references};
}

// Tier 0 is asked for in its plain form, without the counters that would lead to a later tier.
Variables variables_for(Tier tier) {
  return {{"DOTNET_TieredCompilation", tier == Tier::first ? "1" : "0"},
          {"DOTNET_TieredPGO", "0"},
          {"DOTNET_TC_OnStackReplacement", "0"},
          {"DOTNET_TC_CallCounting", "0"},
          {"DOTNET_EnableDiagnostics", "0"}};
}

std::string text_of_file(const std::string& path) {
  return std::string(as_chars(read_whole_file(path)->bytes()));
}

}  // namespace

std::string compiling_program() {
  return il::assemble("CompileMethods", compiling_program_text);
}

MethodCompiler::MethodCompiler(const il::AssemblyFile& file, std::vector<std::string> type_arguments)
    : file_(file),
      type_arguments_(std::move(type_arguments)),
      dotnet_(target_version_of(file.assembly()), folder_),
      program_path_(folder_.write("CompileMethods.dll", compiling_program())),
      assembly_place_(place_assembly()) {}

// The runtime looks for an assembly's dependencies beside it.
std::string MethodCompiler::place_assembly() const {
  constexpr std::string_view core_library = "System.Private.CoreLib";
  if (file_.assembly().name() == core_library)
    return std::string(core_library);  // It cannot be loaded by path.
  if (file_.bundle().empty())
    return system::to_utf8(std::filesystem::absolute(system::to_path(file_.path())));
  for (const metadata::BundledAssembly& bundled : file_.bundle())
    bundle_folder_.write(bundled.name + ".dll", as_chars(bundled.content()));
  return bundle_folder_.path_of(file_.entry() + ".dll");
}

MethodCompiler::Request MethodCompiler::request_for(il::Token method) const {
  const il::Assembly& assembly = file_.assembly();
  std::vector<il::TypeParameter> parameters = assembly.type_parameters_of(assembly.owner_of(method));
  const size_t of_type = parameters.size();
  for (const il::TypeParameter own : assembly.type_parameters_of(method)) parameters.push_back(own);
  std::set<TypeArguments> attempts;
  for (const std::string& list : type_arguments_) attempts.insert(type_arguments_in(list, parameters.size()));
  if (attempts.empty()) attempts = usual_type_arguments(parameters);

  Request request{il::TokenNames(assembly).of_method(method), !parameters.empty(), attempts.size()};
  for (const std::span<const std::string> arguments : attempts) {
    request.lines += fmt::format("{}\n{}\n{}\n", method.value(), fmt::join(arguments.first(of_type), " "),
                                 fmt::join(arguments.subspan(of_type), " "));
  }
  return request;
}

Compiled MethodCompiler::compile(const std::vector<il::Token>& methods, Tier tier) const {
  Compiled compiled;
  std::vector<Request> requests;
  for (const il::Token method : methods) {
    requests.push_back(request_for(method));
    if (requests.size() == methods_per_run || method == methods.back())
      run(std::exchange(requests, {}), tier, compiled);
  }
  return compiled;
}

void MethodCompiler::run(const std::vector<Request>& requests, Tier tier, Compiled& compiled) const {
  std::string lines;
  Variables variables = variables_for(tier);
  for (const Request& request : requests) {
    lines += request.lines;
    variables["DOTNET_JitDisasm"] += filter_for(request.method) + ' ';
  }
  const std::string listings_path = variables["DOTNET_JitStdOutFile"] = folder_.write("listings.txt", "");
  if (file_.assembly().is_ready_to_run()) variables["DOTNET_ReadyToRun"] = "0";
  const std::string answers_path = folder_.write("answers", "");
  const std::string output = dotnet_.run(
      {program_path_, assembly_place_, folder_.write("requests", lines), answers_path}, variables);

  const std::string answers = text_of_file(answers_path);
  const std::vector<std::string_view> reasons = split(answers, '\0');
  const auto refuse = [this](std::string_view reason) {
    throw InputError(fmt::format(".NET {} cannot compile '{}': {}", dotnet_.version(), file_.path(), reason));
  };
  const std::string_view last_words =
      trim(output).empty() ? "it ended early" : split(trim(output), '\n').front();
  if (answers.empty()) refuse(last_words);
  if (reasons.front() != file_.assembly().tables().row<metadata::ModuleDef>(1).id.text())
    refuse("it loads another build of that assembly, such as its own");

  auto reason = reasons.begin() + 1;
  for (const Request& request : requests) {
    const auto attempts = static_cast<ptrdiff_t>(request.attempts);
    if (reasons.end() - reason <= attempts)
      refuse(fmt::format("at {}: {}", request.method.display(), last_words));
    if (std::find(reason, reason + attempts, "") == reason + attempts)
      compiled.failures.push_back({request.method, std::string(trim(*reason)), request.is_generic});
    reason += attempts;
  }
  for (Listing& listing : read_output(text_of_file(listings_path)))
    compiled.listings.push_back(std::move(listing));
}

}  // namespace pvanalyze::jit

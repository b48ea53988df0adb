#include "pvanalyze/listings/jit/dotnet.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <thread>

#include "pvanalyze/base/child_process.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/listings/whole_file.h"

namespace pvanalyze::jit {
namespace {

// .NET 7 ignores the file that listings are to go to, and earlier ones give none.
constexpr int first_version_with_listings = 8;

constexpr std::string_view base_framework = "Microsoft.NETCore.App";

struct Framework {
  std::string name;
  std::string version;
  int major = 0;
};

// The one that DOTNET_ROOT names, as for any .NET program, or else the one on the PATH.
std::string dotnet_program() {
  if (const char* const root = std::getenv("DOTNET_ROOT")) {
    for (const std::string_view name : {"dotnet", "dotnet.exe"}) {
      std::string path = fmt::format("{}/{}", root, name);
      if (is_regular_file(path)) return path;
    }
  }
  return "dotnet";
}

// Each line is "NAME VERSION [FOLDER]", and a framework's versions rise.
std::vector<Framework> frameworks_in(std::string_view list) {
  std::vector<Framework> frameworks;
  for (const std::string_view line : split(list, '\n')) {
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() < 3 || !words[2].starts_with('[')) continue;
    frameworks.push_back({std::string(words[0]), std::string(words[1])});
    std::from_chars(words[1].data(), words[1].data() + words[1].size(), frameworks.back().major);
  }
  return frameworks;
}

[[noreturn]] void refuse_without_dotnet(int version, std::string_view reason) {
  throw InputError(fmt::format("asm needs an installed .NET {} or later to compile this assembly, but {}",
                               version, reason));
}

}  // namespace

Dotnet::Dotnet(int wanted_version, const TemporaryFolder& folder)
    : folder_(folder), program_(dotnet_program()) {
  const int least = std::max(wanted_version, first_version_with_listings);
  std::vector<Framework> installed;
  try {
    installed = frameworks_in(output_of({"--list-runtimes"}, {}));
  } catch (const InputError& cause) {
    refuse_without_dotnet(least, fmt::format("'{}' did not run: {}", program_, cause.what()));
  }
  const auto chosen = std::find_if(installed.begin(), installed.end(), [least](const Framework& framework) {
    return framework.name == base_framework && framework.major >= least;
  });
  if (chosen == installed.end()) refuse_without_dotnet(least, "'dotnet --list-runtimes' shows none");

  // A library does not say which frameworks it needs, so it gets all, such as ASP.NET Core.
  std::map<std::string_view, std::string> newest;
  for (const Framework& framework : installed) {
    if (framework.major == chosen->major) newest[framework.name] = framework.version;
  }
  version_ = newest[base_framework];
  nlohmann::json configuration;
  for (const auto& [name, version] : newest)
    configuration["runtimeOptions"]["frameworks"].push_back({{"name", name}, {"version", version}});
  configuration_path_ = folder_.write("runtimeconfig.json", configuration.dump());
}

std::string Dotnet::run(const std::vector<std::string>& assembly_and_arguments,
                        const Variables& variables) const {
  std::vector<std::string> arguments{"exec", "--runtimeconfig", configuration_path_};
  arguments.insert(arguments.end(), assembly_and_arguments.begin(), assembly_and_arguments.end());
  return output_of(std::move(arguments), variables);
}

std::string Dotnet::output_of(std::vector<std::string> arguments, const Variables& variables) const {
  arguments.insert(arguments.begin(), program_);
  const std::string output_path = folder_.path_of("output.txt");
  ChildProcess child({std::move(arguments), variables, ProgramStart::Streams::file, output_path});
  while (!child.end()) {
    if (Interrupts::count() > 0) child.kill();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  if (Interrupts::count() > 0) throw InputError("it was interrupted");
  return decoded_text(read_whole_file(output_path)->bytes());
}

}  // namespace pvanalyze::jit

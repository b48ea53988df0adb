// Whole outputs, kept in tests/golden/. A file there is a list of command lines, each after "$ pvanalyze ",
// with what it prints. They guard against unintended change, and are no evidence of being right.
//
// After an intended change, run the tests with PVANALYZE_UPDATE_GOLDEN=1 and read the difference.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "pvanalyze/base/byte_reader.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/framework/command.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

constexpr std::string_view golden_prompt = "$ pvanalyze ";

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) files.push_back(entry.path());
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<std::string> golden_command_lines(const std::string& golden) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(golden, '\n')) {
    if (line.starts_with(golden_prompt)) lines.emplace_back(line.substr(golden_prompt.size()));
  }
  return lines;
}

// The pages' scripts and styles are in the repository already.
std::string without_page_assets(std::string output) {
  if (!output.starts_with("<!")) return output;
  for (const std::filesystem::path& asset : files_in(source_root / "src/report/html/assets")) {
    const std::string content = read_text(asset);
    const size_t at = output.find(content);
    if (at != std::string::npos) output.replace(at, content.size(), "[" + asset.filename().string() + "]\n");
  }
  return output;
}

// A gzip is kept as the checksum and length of its content, with which it ends. No version of zlib changes
// those.
std::string as_golden_text(const std::string& output) {
  if (!output.starts_with("\x1f\x8b")) return without_page_assets(output);
  ByteReader trailer(as_bytes(output).last(8));
  const uint32_t checksum = trailer.u32();
  return fmt::format("[gzip of {} bytes, CRC {:08x}]\n", trailer.u32(), checksum);
}

std::string golden_transcript(const std::string& line) {
  const Result result = run(line);
  return fmt::format("{}{}\n{}{}{}[exit {}]\n\n", golden_prompt, line, as_golden_text(result.out),
                     result.err.empty() ? "" : "[standard error]\n", result.err, result.code);
}

}  // namespace

TEST_CASE("each command prints what its golden file holds", "[golden]") {
  for (const std::filesystem::path& path : files_in(source_root / "tests/golden")) {
    const std::string golden = read_text(path);
    std::string printed;
    for (const std::string& line : golden_command_lines(golden)) printed += golden_transcript(line);
    if (std::getenv("PVANALYZE_UPDATE_GOLDEN") != nullptr) std::ofstream(path, std::ios::binary) << printed;

    const std::vector<std::string_view> wanted = split(golden, '\n');
    const std::vector<std::string_view> got = split(printed, '\n');
    const auto differing = std::mismatch(wanted.begin(), wanted.end(), got.begin(), got.end());
    const auto line_number = differing.first - wanted.begin() + 1;
    CAPTURE(path.filename().string(), line_number);
    CHECK(std::string(differing.second == got.end() ? "[end]" : *differing.second) ==
          std::string(differing.first == wanted.end() ? "[end]" : *differing.first));
  }
}

TEST_CASE("every format of every command that reads a trace has a golden output", "[golden]") {
  for (const std::unique_ptr<Command>& command : registered_commands()) {
    const Definition definition = command->definition();
    if (!definition.opens_traces) continue;
    const std::string golden =
        read_text(source_root / "tests/golden" / fmt::format("{}.txt", definition.name));
    const std::vector<std::string> lines = golden_command_lines(golden);
    for (const Format format : definition.formats) {
      const std::string option = fmt::format("--format {}", info_of(format).name);
      CAPTURE(definition.name, option);
      CHECK(std::any_of(lines.begin(), lines.end(),
                        [&](const std::string& line) { return line.ends_with(option); }));
    }
  }
}

}  // namespace pvanalyze::test

#include "kept_files.h"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <optional>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/file.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/sources/open.h"

namespace pvanalyze::cli {
namespace {

struct KeptKind {
  std::string_view first_bytes;
  std::string_view extension;
  std::string_view name;
};

constexpr auto kept_kinds = std::to_array<KeptKind>({{"BSJB", ".pdb", "a PDB"},
                                                     {"Microsoft C/C++ MSF", ".pdb", "a PDB"},
                                                     {"MZ", ".dll", "an assembly"},
                                                     {"\177ELF", ".so", "a program"},
                                                     {"PK\x03\x04", ".zip", "a zip file"}});

// Listings read these, wherever a PDB or a trace says that they lie.
constexpr auto source_extensions =
    std::to_array<std::string_view>({".cs", ".csx", ".fs", ".fsi", ".fsx", ".vb", ".razor", ".cshtml"});

std::optional<std::string_view> kept_kind_of(const std::string& path) {
  std::array<uint8_t, 32> buffer{};
  const std::string_view start = as_chars(Bytes(buffer).first(File::open_to_read(path).read(buffer)));
  if (start.empty()) return std::nullopt;
  for (const KeptKind& kind : kept_kinds) {
    if (start.starts_with(kind.first_bytes) || ends_with_ignoring_case(path, kind.extension))
      return kind.name;
  }
  for (const std::string_view extension : source_extensions) {
    if (ends_with_ignoring_case(path, extension)) return "a source file";
  }
  if (is_trace_file(path)) return "a trace";
  return std::nullopt;
}

}  // namespace

void refuse_to_replace_kept_file(const std::string& output) {
  std::error_code absent;
  if (output == "-" || system::names_a_stream(output) ||
      !std::filesystem::is_regular_file(system::to_path(output), absent))
    return;
  try {
    if (const std::optional<std::string_view> kind = kept_kind_of(output)) {
      throw UsageError(
          fmt::format("--output '{}' is {}, which is never overwritten; give another name", output, *kind));
    }
  } catch (const InputError& error) {
    throw OutputError(
        fmt::format("cannot tell what '{}' holds, so it is not overwritten: {}", output, error.what()));
  }
}

}  // namespace pvanalyze::cli

#include "pvanalyze/symbols/metadata/bundle.h"

#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/inflate.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze::metadata {
namespace {

// Every .NET host has these bytes, after the offset of its manifest. That is 0 unless it is a bundle.
constexpr std::string_view bundle_marker =
    "\x8b\x12\x02\xb9\x6a\x61\x20\x38\x72\x7b\x93\x02\x14\xd7\xa0\x32"
    "\x13\xf5\xb9\xe6\xef\xae\x33\x18\xee\x3b\x2d\xce\x24\xb3\x6a\xae";

constexpr uint32_t first_version_with_flags = 2;
constexpr uint32_t first_version_with_compression = 6;
constexpr uint8_t assembly_file_kind = 1;

uint64_t manifest_offset_of(Bytes file) {
  const size_t marker = as_chars(file).find(bundle_marker, sizeof(uint64_t));
  return marker == std::string_view::npos ? 0 : ByteReader(file.subspan(marker - sizeof(uint64_t))).u64();
}

std::string read_manifest_text(ByteReader& manifest) {
  return from_utf8(manifest.bytes(manifest.varuint()));
}

}  // namespace

// Those of Windows, Linux and macOS.
bool looks_like_program(Bytes file) {
  const std::string_view start = as_chars(file);
  return start.starts_with("MZ") || start.starts_with("\177ELF") || start.starts_with("\xCF\xFA\xED\xFE");
}

std::vector<uint8_t> BundledAssembly::content() const {
  if (!unpacked_size) return {stored.begin(), stored.end()};
  std::optional<std::vector<uint8_t>> unpacked = inflated(stored, *unpacked_size);
  if (!unpacked) throw InputError(fmt::format("the bundle's copy of {} is damaged", name));
  return std::move(*unpacked);
}

std::vector<BundledAssembly> read_bundle(Bytes file) {
  const uint64_t manifest_offset = looks_like_program(file) ? manifest_offset_of(file) : 0;
  if (manifest_offset == 0) return {};
  ByteReader manifest(file);
  manifest.skip(manifest_offset);
  const uint32_t version = manifest.u32();
  manifest.skip(4);
  const uint32_t count = manifest.u32();
  read_manifest_text(manifest);                                // the bundle's id
  if (version >= first_version_with_flags) manifest.skip(40);  // where its two JSON files lie, and flags

  std::vector<BundledAssembly> assemblies;
  std::string program;
  for (uint32_t index = 0; index < count && manifest.ok(); ++index) {
    ByteReader content(file);
    content.skip(manifest.u64());
    const uint64_t size = manifest.u64();
    const uint64_t packed_size = version >= first_version_with_compression ? manifest.u64() : 0;
    const Bytes stored = content.bytes(packed_size != 0 ? packed_size : size);
    const uint8_t kind = manifest.u8();
    const std::string path = read_manifest_text(manifest);
    if (!content.ok()) manifest.fail();
    for (const std::string_view ending : {".deps.json", ".runtimeconfig.json"}) {
      if (path.ends_with(ending)) program = path.substr(0, path.size() - ending.size());
    }
    // Subfolders hold only translations.
    if (kind == assembly_file_kind && path.find_first_of("/\\:") == std::string::npos)
      assemblies.push_back({std::string(program_name_of(path)), stored,
                            packed_size != 0 ? std::optional(size) : std::nullopt});
  }
  if (!manifest.ok()) throw InputError("it is a single-file bundle that is damaged or cut short");
  std::stable_partition(assemblies.begin(), assemblies.end(),
                        [&program](const BundledAssembly& assembly) { return assembly.name == program; });
  return assemblies;
}

}  // namespace pvanalyze::metadata

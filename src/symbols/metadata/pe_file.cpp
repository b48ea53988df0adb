#include "pvanalyze/symbols/metadata/pe_file.h"

#include <algorithm>

namespace pvanalyze::metadata {
namespace {

ByteReader reader_at(Bytes file, uint64_t offset) {
  ByteReader reader(file);
  reader.skip(offset);
  return reader;
}

}  // namespace

// The machine is not checked: a ReadyToRun file has its operating system mixed into that number.
std::optional<PeFile> PeFile::parse(Bytes file) {
  constexpr uint16_t magic_of_64_bits = 0x20B;
  constexpr size_t section_bytes = 40;
  constexpr size_t most_sections = 96;  // as for Windows' loader
  if (!as_chars(file).starts_with("MZ")) return std::nullopt;
  ByteReader header = reader_at(file, reader_at(file, 0x3C).u32());
  if (as_chars(header.bytes(4)) != std::string_view("PE\0\0", 4)) return std::nullopt;
  header.skip(2);
  const size_t section_count = header.u16();
  header.skip(12);
  const uint16_t optional_size = header.u16();
  header.skip(2);
  const Bytes optional = header.bytes(optional_size);

  PeFile pe;
  pe.file_ = file;
  pe.directories_ = reader_at(optional, ByteReader(optional).u16() == magic_of_64_bits ? 112 : 96).rest();
  pe.sections_ = header.bytes(section_count * section_bytes);
  if (!header.ok() || section_count > most_sections) return std::nullopt;
  return pe;
}

Bytes PeFile::from_address(uint32_t address) const {
  for (ByteReader section(sections_); !section.empty(); section.skip(16)) {
    section.skip(12);
    const uint32_t start = section.u32();
    const uint32_t stored_size = section.u32();
    const uint64_t stored_at = section.u32();
    if (address < start || address - start >= stored_size) continue;
    const Bytes rest = reader_at(file_, stored_at + (address - start)).rest();
    return rest.first(std::min<size_t>(rest.size(), stored_size - (address - start)));
  }
  return {};
}

Bytes PeFile::read_range(ByteReader& reader) const {
  ByteReader range(from_address(reader.u32()));
  return range.bytes(reader.u32());
}

bool PeFile::has(Directory which) const {
  return reader_at(directories_, 8 * static_cast<uint64_t>(which)).u32() != 0;
}

Bytes PeFile::directory(Directory which) const {
  ByteReader entry = reader_at(directories_, 8 * static_cast<uint64_t>(which));
  return read_range(entry);
}

Bytes PeFile::debug_entry(DebugEntry kind) const {
  for (ByteReader entry(directory(Directory::debug)); !entry.empty();) {
    entry.skip(12);
    const uint32_t its_kind = entry.u32();
    const uint32_t size = entry.u32();
    entry.skip(4);
    const uint32_t offset = entry.u32();
    if (entry.ok() && its_kind == static_cast<uint32_t>(kind)) return reader_at(file_, offset).bytes(size);
  }
  return {};
}

}  // namespace pvanalyze::metadata

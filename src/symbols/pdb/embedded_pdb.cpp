#include "pvanalyze/symbols/pdb/embedded_pdb.h"

#include "pvanalyze/base/inflate.h"
#include "pvanalyze/symbols/metadata/pe_file.h"

namespace pvanalyze::pdb {

Bytes find_embedded_pdb(Bytes assembly) {
  const std::optional<metadata::PeFile> file = metadata::PeFile::parse(assembly);
  return file ? file->debug_entry(metadata::DebugEntry::embedded_pdb) : Bytes();
}

std::optional<std::vector<uint8_t>> unpack_embedded_pdb(Bytes entry) {
  ByteReader reader(entry);
  if (as_chars(reader.bytes(4)) != "MPDB") return std::nullopt;
  const uint32_t size = reader.u32();
  return inflated(reader.rest(), size);
}

}  // namespace pvanalyze::pdb

#include "assembly_writer.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace pvanalyze::il {
namespace {

using metadata::Table;
using metadata::Token;

// The section holds the CLI header, the bodies and the metadata, in that order.
constexpr uint32_t section_address = 0x2000;
constexpr uint32_t section_alignment = 0x2000;
constexpr uint32_t file_alignment = 0x200;
constexpr uint32_t cli_header_bytes = 72;

uint32_t rounded_up(size_t size, uint32_t multiple) {
  return static_cast<uint32_t>((size + multiple - 1) / multiple * multiple);
}

void write_zeros(ByteWriter& out, size_t count) {
  out.raw(std::string(count, '\0'));
}

void write_pe_headers(ByteWriter& out, size_t section_bytes) {
  constexpr uint32_t pe_header_at = 0x40;
  constexpr uint16_t any_processor = 0x14C;
  constexpr uint16_t optional_header_bytes = 224;
  constexpr uint16_t executable_image = 0x22;
  constexpr uint16_t magic_of_32_bits = 0x10B;
  constexpr uint16_t console_program = 3;
  constexpr uint16_t usual_loader_flags = 0x8540;
  constexpr uint32_t readable_code = 0x60000020;
  const uint32_t stored_bytes = rounded_up(section_bytes, file_alignment);

  out.raw("MZ");
  write_zeros(out, pe_header_at - 6);
  out.u32(pe_header_at).raw("PE").u16(0).u16(any_processor).u16(1);
  write_zeros(out, 12);
  out.u16(optional_header_bytes).u16(executable_image);

  out.u16(magic_of_32_bits).u16(0).u32(stored_bytes);
  write_zeros(out, 12);  // no data, and no native entry point
  out.u32(section_address).u32(0).u32(0x400000).u32(section_alignment).u32(file_alignment);
  out.u32(4).u32(0).u32(4).u32(0);  // versions
  out.u32(section_address + rounded_up(section_bytes, section_alignment)).u32(file_alignment).u32(0);
  out.u16(console_program).u16(usual_loader_flags);
  out.u32(0x100000).u32(0x1000).u32(0x100000).u32(0x1000).u32(0);  // the sizes of stack and heap
  out.u32(16);  // directories, of which only the 15th is used
  write_zeros(out, size_t{14} * 8);
  out.u32(section_address).u32(cli_header_bytes).u64(0);

  out.raw(".text");
  write_zeros(out, 3);
  out.u32(static_cast<uint32_t>(section_bytes)).u32(section_address).u32(stored_bytes).u32(file_alignment);
  write_zeros(out, 12);
  out.u32(readable_code);
  pad_to_multiple(out, file_alignment);
}

ByteWriter metadata_root_of(const std::vector<std::pair<std::string_view, Bytes>>& streams) {
  constexpr std::string_view runtime_version = "v4.0.30319";
  ByteWriter root;
  root.raw("BSJB").u16(1).u16(1).u32(0).u32(rounded_up(runtime_version.size() + 1, 4)).raw(runtime_version);
  pad_to_multiple(root, 4);
  root.u16(0).u16(static_cast<uint16_t>(streams.size()));
  auto offset = static_cast<uint32_t>(root.size());
  for (const auto& [name, content] : streams) offset += 8 + rounded_up(name.size() + 1, 4);
  for (const auto& [name, content] : streams) {
    root.u32(offset).u32(rounded_up(content.size(), 4)).raw(name).u8(0);
    pad_to_multiple(root, 4);
    offset += rounded_up(content.size(), 4);
  }
  for (const auto& [name, content] : streams) pad_to_multiple(root.raw(content), 4);
  return root;
}

}  // namespace

void pad_to_multiple(ByteWriter& out, size_t multiple) {
  while (out.size() % multiple != 0) out.u8(0);
}

void write_compressed(ByteWriter& out, size_t number) {
  if (number >= 0x4000) throw std::logic_error("the assembly is too large");
  if (number >= 0x80) out.u8(static_cast<uint8_t>(0x80 | number >> 8));
  out.u8(static_cast<uint8_t>(number));
}

AssemblyWriter::AssemblyWriter(std::string_view name) {
  constexpr std::string_view key_of_mscorlib = "\xB7\x7A\x5C\x56\x19\x34\xE0\x89";
  names_.u8(0);
  blobs_.u8(0);
  const size_t own_name = add_name(name);
  add_row(Table::module, {0, own_name, 1, 0, 0});
  add_row(Table::type_def, {0, 0, add_name("<Module>"), 0, 0, 1, 1});
  add_row(Table::assembly, {0, 0, 1, 0, 0, 0, 0, 0, 0, own_name, 0});
  add_row(Table::assembly_ref,
          {4, 0, 0, 0, 0, 0, add_blob(as_bytes(key_of_mscorlib)), add_name("mscorlib"), 0, 0});
}

Token AssemblyWriter::type(std::string_view full_name) {
  constexpr size_t in_first_assembly_ref = 1 << 2 | 2;
  if (const auto known = types_.find(full_name); known != types_.end()) return known->second;
  const size_t dot = full_name.rfind('.');
  return types_[std::string(full_name)] =
             add_row(Table::type_ref, {in_first_assembly_ref, add_name(full_name.substr(dot + 1)),
                                       add_name(full_name.substr(0, dot))});
}

Token AssemblyWriter::member(Token type, std::string_view name, Bytes signature) {
  const size_t of_type_ref = type.row << 3 | 1;
  return add_row(Table::member_ref, {of_type_ref, add_name(name), add_blob(signature)});
}

Token AssemblyWriter::locals(Bytes signature) {
  return add_row(Table::stand_alone_sig, {add_blob(signature)});
}

Token AssemblyWriter::method(std::string_view name, Bytes signature, Bytes body) {
  constexpr size_t public_static = 0x16;
  const size_t address = section_address + cli_header_bytes + bodies_.size();
  pad_to_multiple(bodies_.raw(body), 4);
  return add_row(Table::method_def, {address, 0, 0, public_static, add_name(name), add_blob(signature), 1});
}

Token AssemblyWriter::add_row(Table table, std::initializer_list<size_t> cells) {
  if (std::max(cells) > UINT16_MAX) throw std::logic_error("the assembly is too large");
  Rows& rows = tables_[table];
  for (const size_t cell : cells) rows.bytes.u16(static_cast<uint16_t>(cell));
  return {table, ++rows.count};
}

size_t AssemblyWriter::add_name(std::string_view name) {
  const size_t offset = names_.size();
  names_.raw(name).u8(0);
  return offset;
}

size_t AssemblyWriter::add_blob(Bytes blob) {
  const size_t offset = blobs_.size();
  write_compressed(blobs_, blob.size());
  blobs_.raw(blob);
  return offset;
}

ByteWriter AssemblyWriter::metadata_root() const {
  constexpr std::string_view module_id = "pvanalyze-module";  // any 16 bytes
  uint64_t present = 0;
  for (const auto& [table, rows] : tables_) present |= uint64_t{1} << static_cast<unsigned>(table);
  ByteWriter stream;
  stream.u32(0).u8(2).u8(0).u8(0).u8(1).u64(present).u64(0);
  for (const auto& [table, rows] : tables_) stream.u32(rows.count);
  for (const auto& [table, rows] : tables_) stream.raw(rows.bytes.bytes());
  return metadata_root_of({{"#~", stream.bytes()},
                           {"#Strings", names_.bytes()},
                           {"#GUID", as_bytes(module_id)},
                           {"#Blob", blobs_.bytes()}});
}

std::string AssemblyWriter::finish(Token entry_point) const {
  constexpr uint32_t only_il = 1;
  const ByteWriter root = metadata_root();
  ByteWriter section;
  section.u32(cli_header_bytes).u16(2).u16(5);
  section.u32(static_cast<uint32_t>(section_address + cli_header_bytes + bodies_.size()));
  section.u32(static_cast<uint32_t>(root.size())).u32(only_il).u32(entry_point.value());
  pad_to_multiple(section, cli_header_bytes);
  section.raw(bodies_.bytes()).raw(root.bytes());

  ByteWriter file;
  write_pe_headers(file, section.size());
  pad_to_multiple(file.raw(section.bytes()), file_alignment);
  return std::string(as_chars(file.bytes()));
}

}  // namespace pvanalyze::il

// A process as tests/cpu/save_samples.py saved it, or as a test lays it out.
#pragma once

#include <algorithm>
#include <map>

#include "pvanalyze/base/inflate.h"
#include "pvanalyze/record/sampler/code_space.h"
#include "support/check.h"
#include "support/files.h"

namespace pvanalyze::test {

inline Buffer from_hex(std::string_view digits) {
  Buffer bytes;
  for (size_t at = 0; at < digits.size(); at += digits[at] == ' ' ? 1U : 2U) {
    if (digits[at] != ' ')
      bytes.push_back(static_cast<uint8_t>(std::stoi(std::string(digits.substr(at, 2)), nullptr, 16)));
  }
  return bytes;
}

class FakeProcessCode final : public ProcessCode {
 public:
  std::vector<CodeMapping> mappings() override { return all_mappings; }

  std::unique_ptr<Storage> map_file(const std::string& path, uint64_t /*inode*/) override {
    const auto found = files.find(path);
    return found == files.end() ? nullptr : std::make_unique<MemoryStorage>(found->second);
  }

  // What lies between the pieces reads as zeros.
  size_t read(const CodeMapping& /*mapping*/, uint64_t address, std::span<uint8_t> buffer) override {
    for (uint8_t& byte : buffer) {
      const auto next = pieces.upper_bound(address);
      const bool is_known =
          next != pieces.begin() && address - std::prev(next)->first < std::prev(next)->second.size();
      byte = is_known ? std::prev(next)->second[address - std::prev(next)->first] : 0;
      ++address;
    }
    return buffer.size();
  }

  std::optional<uint64_t> pointer_at(uint64_t /*address*/) override { return std::nullopt; }

  std::vector<CodeMapping> all_mappings;
  std::map<std::string, Buffer> files;
  std::map<uint64_t, Buffer> pieces;  // of code, by address
};

struct SavedProcess {
  explicit SavedProcess(const std::string& name) {
    // Gzip has ten bytes before the packed data, and its checksum and size after it.
    const Buffer gzip = read_bytes(source_root / "testdata/sampler" / (name + ".json.gz"));
    const Buffer text =
        inflated(Bytes(gzip).subspan(10, gzip.size() - 18), ByteReader(Bytes(gzip).last(4)).u32()).value();
    const Document saved = Document::parse(text);
    id = saved["process"];
    for (const Document& record : saved["records"]) records.push_back(from_hex(record.get<std::string>()));
    for (const Document& one : saved["mappings"])
      code->all_mappings.push_back({one["start"], one["end"], one["offset"], one["inode"], one["path"]});
    for (const Document& method : saved["methods"]) {
      const uint64_t start = method["start"];
      const std::string full_name = method["name"];
      const size_t begin = full_name.find("::") + 2;
      const std::string own_name = full_name.substr(begin, full_name.find('(') - begin);
      const Buffer& bytes = code->pieces[start] = from_hex(method["code"].get<std::string>());
      methods.emplace_back(
          record::ManagedBody{start, start + bytes.size(), Hash()(own_name), full_name.ends_with("OSR]")},
          own_name);
    }
  }

  // The managed methods at those addresses, with spaces between them.
  std::string methods_at(std::span<const uint64_t> addresses) const {
    std::string names;
    for (const uint64_t address : addresses) {
      for (const auto& [body, name] : methods)
        names += address >= body.start && address < body.end ? name + " " : "";
    }
    return names;
  }

  uint32_t id = 0;
  std::vector<Buffer> records;
  std::unique_ptr<FakeProcessCode> code = std::make_unique<FakeProcessCode>();
  std::vector<std::pair<record::ManagedBody, std::string>> methods;
};

}  // namespace pvanalyze::test

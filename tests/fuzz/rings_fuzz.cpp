// Reads bytes as a ring of the kernel's sampler, and unwinds its samples in a process whose code is the same
// bytes.
#include <cstdlib>

#include "pvanalyze/record/sampler/inline_tree.h"
#include "pvanalyze/record/sampler/unwinder.h"

namespace {

using namespace pvanalyze;

class RepeatedCode final : public ProcessCode {
 public:
  explicit RepeatedCode(Bytes bytes) : bytes_(bytes) {}

  std::vector<CodeMapping> mappings() override { return {{0x1000, uint64_t{1} << 47}}; }
  std::optional<uint64_t> pointer_at(uint64_t /*address*/) override { return std::nullopt; }

  std::unique_ptr<Storage> map_file(const std::string& /*path*/, uint64_t /*inode*/) override {
    return std::make_unique<MemoryStorage>(std::vector<uint8_t>(bytes_.begin(), bytes_.end()));
  }

  size_t read(const CodeMapping& /*mapping*/, uint64_t address, std::span<uint8_t> buffer) override {
    for (uint8_t& byte : buffer) byte = bytes_[address++ % bytes_.size()];
    return buffer.size();
  }

 private:
  Bytes bytes_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const Bytes bytes(data, size);
  if (size == 0) return 0;
  if (const auto tree = record::InlineTree::read(bytes, 1000)) tree->stretch_at(bytes.back());

  record::CodeSpace code(std::make_unique<RepeatedCode>(bytes));
  record::Unwinder unwinder(code);
  const auto take = [&](Bytes one) {
    const record::PerfRecord parsed = record::parse_perf_record(one);
    if (const auto* const mapped = std::get_if<record::PerfMapping>(&parsed)) code.add(mapped->mapping);
    const auto* const sample = std::get_if<record::PerfSample>(&parsed);
    if (sample == nullptr) return;
    const uint64_t ip = sample->state.ip;
    code.add(record::ManagedBody{ip - sample->thread % 64, ip + 4096, 1, sample->time_ns % 2 == 0});
    const std::vector<uint64_t> stack = unwinder.unwind(sample->state).addresses;
    if (!stack.empty() && stack.front() != ip) std::abort();
  };
  record::for_each_record({bytes, 0, size}, take);
  record::for_each_record({bytes, size / 2, size + size / 2}, take);
  return 0;
}

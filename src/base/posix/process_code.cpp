#include "pvanalyze/base/process_code.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <utility>

#include "mapping.h"

namespace pvanalyze {
namespace {

class ReadOnlyDescriptor {
 public:
  // Opening never waits, even if the process has put a pipe in the place of a file.
  explicit ReadOnlyDescriptor(const std::string& path, int folder = AT_FDCWD)
      : number_(openat(folder, path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {}
  ReadOnlyDescriptor(const ReadOnlyDescriptor&) = delete;
  ReadOnlyDescriptor& operator=(const ReadOnlyDescriptor&) = delete;
  ~ReadOnlyDescriptor() {
    if (number_ >= 0) close(number_);
  }

  int number() const { return number_; }

  size_t read_at(uint64_t offset, std::span<uint8_t> buffer) const {
    const ssize_t count = pread(number_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
    return static_cast<size_t>(std::max<ssize_t>(count, 0));
  }

 private:
  int number_;
};

// "7f12a000-7f12c000 r-xp 00002000 08:01 1234   /lib/libc.so.6"
std::optional<CodeMapping> executable_mapping_in(const std::string& line) {
  CodeMapping mapping;
  char dash = 0;
  std::string access;
  std::string device;
  std::istringstream fields(line);
  fields >> std::hex >> mapping.start >> dash >> mapping.end >> access >> mapping.file_offset >> device;
  fields >> std::dec >> mapping.inode;
  if (!fields || access.find('x') == std::string::npos) return std::nullopt;
  std::getline(fields >> std::ws, mapping.path);
  return mapping;
}

class ProcProcessCode final : public ProcessCode {
 public:
  explicit ProcProcessCode(const std::string& folder)
      : folder_(folder), root_(folder + "/root"), memory_(folder + "/mem") {}

  bool is_open() const { return root_.number() >= 0; }

  std::vector<CodeMapping> mappings() override {
    std::vector<CodeMapping> found;
    std::ifstream maps(folder_ + "/maps");
    for (std::string line; std::getline(maps, line);) {
      if (std::optional<CodeMapping> mapping = executable_mapping_in(line))
        found.push_back(std::move(*mapping));
    }
    return found;
  }

  std::unique_ptr<Storage> map_file(const std::string& path, uint64_t inode) override {
    const std::string inside = "./" + path;
    struct stat status {};
    const auto is_wanted = [&] { return S_ISREG(status.st_mode) && (inode == 0 || status.st_ino == inode); };
    if (fstatat(root_.number(), inside.c_str(), &status, 0) != 0 || !is_wanted()) return nullptr;
    const ReadOnlyDescriptor file(inside, root_.number());
    if (fstat(file.number(), &status) != 0 || !is_wanted()) return nullptr;
    return map_descriptor(file.number(), static_cast<size_t>(status.st_size));
  }

  size_t read(const CodeMapping& mapping, uint64_t address, std::span<uint8_t> buffer) override {
    if (mapping.is_double_mapped() && !std::exchange(has_sought_double_mapper_, true)) open_double_mapper();
    if (mapping.is_double_mapped() && double_mapper_ && double_mapper_->number() >= 0)
      return double_mapper_->read_at(mapping.file_offset + (address - mapping.start), buffer);
    return memory_.read_at(address, buffer);
  }

  std::optional<uint64_t> pointer_at(uint64_t address) override {
    std::array<uint8_t, sizeof address> word{};
    return memory_.read_at(address, word) == word.size() ? std::optional(ByteReader(word).u64())
                                                         : std::nullopt;
  }

 private:
  void open_double_mapper() {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder_ + "/fd", error), end;
         entry != end && !double_mapper_; entry.increment(error)) {
      std::error_code ignored;
      const CodeMapping target{.path = std::filesystem::read_symlink(entry->path(), ignored).string()};
      if (target.is_double_mapped()) double_mapper_.emplace(entry->path().string());
    }
  }

  std::string folder_;
  ReadOnlyDescriptor root_;
  ReadOnlyDescriptor memory_;
  std::optional<ReadOnlyDescriptor> double_mapper_;
  bool has_sought_double_mapper_ = false;
};

}  // namespace

std::unique_ptr<ProcessCode> ProcessCode::open(int64_t process) {
  auto code = std::make_unique<ProcProcessCode>("/proc/" + std::to_string(process));
  return code->is_open() ? std::move(code) : nullptr;
}

}  // namespace pvanalyze

#include "mapping.h"

#include <algorithm>

namespace pvanalyze {
namespace {

class Mapping final : public Storage {
 public:
  // A temporary file lasts only while a handle to it does, so the mapping keeps one.
  Mapping(uint8_t* begin, size_t size, HANDLE file) : begin_(begin), size_(size) {
    DuplicateHandle(GetCurrentProcess(), file, GetCurrentProcess(), &file_, 0, FALSE, DUPLICATE_SAME_ACCESS);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() override {
    UnmapViewOfFile(begin_);
    if (file_ != nullptr) CloseHandle(file_);
  }

  Bytes bytes() const override { return {begin_, size_}; }

  // Unlocking pages that were never locked takes them out of the working set.
  void give_back(size_t begin, size_t end) const override {
    end = std::min(end, size_);
    if (begin < end) VirtualUnlock(begin_ + begin, end - begin);
  }

 private:
  uint8_t* begin_;
  size_t size_;
  HANDLE file_ = nullptr;
};

}  // namespace

std::unique_ptr<Storage> map_handle(HANDLE file, size_t size) {
  HANDLE section = CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr);
  if (section == nullptr) return nullptr;
  void* const begin = MapViewOfFile(section, FILE_MAP_READ, 0, 0, size);
  CloseHandle(section);
  if (begin == nullptr) return nullptr;
  return std::make_unique<Mapping>(static_cast<uint8_t*>(begin), size, file);
}

}  // namespace pvanalyze

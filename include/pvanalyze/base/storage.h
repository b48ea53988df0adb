// The bytes of an input, all in one range. They stay valid, at the same address, as long as the storage.
#pragma once

#include <utility>
#include <vector>

#include "pvanalyze/base/byte_reader.h"

namespace pvanalyze {

class Storage {
 public:
  virtual ~Storage() = default;

  virtual Bytes bytes() const = 0;

  // Says that a range need not stay in memory. It can still be read.
  virtual void give_back(size_t /*begin*/, size_t /*end*/) const {}

  // Less than all of it once a mapped file was found to have shrunk. The rest then reads as zeros.
  virtual size_t intact_size() const { return bytes().size(); }
};

class MemoryStorage final : public Storage {
 public:
  explicit MemoryStorage(std::vector<uint8_t> bytes) : bytes_(std::move(bytes)) {}
  Bytes bytes() const override { return bytes_; }

 private:
  std::vector<uint8_t> bytes_;
};

}  // namespace pvanalyze

// Keeps parts of payloads for an analyzer that will read only a few of them, after the pass.
#pragma once

#include <functional>
#include <memory>

#include "pvanalyze/base/sequence_interner.h"
#include "pvanalyze/base/storage.h"

namespace pvanalyze {

class KeptBytes {
 public:
  // For a source whose payloads lie in a storage, such as a mapped file. Those need no copy.
  void hold(std::shared_ptr<const Storage> storage) {
    held_bytes_ = storage ? storage->bytes() : Bytes();
    storage_ = std::move(storage);
  }

  // The same bytes, for as long as this lives.
  Bytes keep(Bytes bytes) {
    const std::less_equal<> is_in_order;
    const bool is_held = is_in_order(held_bytes_.data(), bytes.data()) &&
                         is_in_order(bytes.data() + bytes.size(), held_bytes_.data() + held_bytes_.size());
    return is_held ? bytes : copies_[copies_.intern(bytes)];
  }

 private:
  std::shared_ptr<const Storage> storage_;
  Bytes held_bytes_;
  SequenceInterner<uint8_t, size_t> copies_;
};

}  // namespace pvanalyze

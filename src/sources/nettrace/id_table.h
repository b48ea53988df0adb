// Values by the ids that a file gives them. Writers count from 1, so the ids nearly always index a vector.
#pragma once

#include <cstdint>
#include <vector>

#include "pvanalyze/base/hash.h"

namespace pvanalyze::nettrace {

// An id that was never set has a Value as it is first made.
template <class Value>
class IdTable {
 public:
  const Value& operator[](uint32_t id) const {
    if (id < dense_.size()) [[likely]] {
      return dense_[id];
    }
    static constexpr Value unset{};
    const auto found = sparse_.find(id);
    return found == sparse_.end() ? unset : found->second;
  }

  void set(uint32_t id, const Value& value) {
    // An id far beyond the number of values must not size the vector. Once one is seen, the vector is closed.
    if (sparse_.empty() && id >= dense_.size() && id < 2 * ++appended_ + 256) dense_.resize(id + size_t{1});
    (id < dense_.size() ? dense_[id] : sparse_[id]) = value;
  }

  size_t dense_size() const { return dense_.size(); }

  void clear() {
    dense_.clear();
    sparse_ = decltype(sparse_)();
    appended_ = 0;
  }

 private:
  std::vector<Value> dense_;
  HashMap<uint32_t, Value> sparse_;
  size_t appended_ = 0;
};

}  // namespace pvanalyze::nettrace

// The three ways in which the runtime samples allocations, and the event that names types.
#pragma once

#include <cmath>

#include "pvanalyze/schema/clr/view.h"

namespace pvanalyze::clr {

enum class HeapKind : uint32_t { small, large, pinned };

// Written about every 100 KB of each kind, for the object that crossed the mark.
struct TickAmounts {
  uint32_t short_amount;
  HeapKind kind;
  std::optional<uint64_t> long_amount;

  // All that was allocated since the previous tick.
  double bytes() const {
    const auto amount = static_cast<int64_t>(long_amount.value_or(0));
    return amount != 0 ? static_cast<double>(amount) : static_cast<int32_t>(short_amount);
  }

  void fields(auto& field) {
    field("AllocationAmount", short_amount);
    field("AllocationKind", kind);
    field("AllocationAmount64", long_amount);
  }
};

struct TickObject {
  std::optional<uint64_t> type_id;
  std::optional<Text> type_name;
  std::optional<uint64_t> object_size;  // since .NET 6, which is also when the amounts became exact

  void fields(auto& field) {
    field("TypeID", type_id);
    field("TypeName", type_name);
    field("ObjectSize", object_size);
  }
};

struct AllocationTick : View<AllocationTick, runtime(10)>, TickAmounts, TickObject {
  void fields(auto& field) {
    TickAmounts::fields(field);
    TickObject::fields(field);
  }
};

// The same event for those who only add up the amounts, and so need not read through the type's name.
struct AllocationTickAmounts : View<AllocationTickAmounts, runtime(10)>, TickAmounts {
  Rest object;

  bool are_exact() const { return object.read<TickObject>().value().object_size.has_value(); }

  void fields(auto& field) {
    TickAmounts::fields(field);
    field("TypeID", object);
  }
};

// Since .NET 10. Every byte has the same small chance of being picked.
struct AllocationSampled : View<AllocationSampled, runtime(303)> {
  HeapKind kind;
  uint64_t type_id;
  Text type_name;
  uint64_t object_size;

  // One over the chance that an object of this size is picked, which makes an unbiased estimate.
  double objects() const {
    constexpr double chance_per_byte = 1.0 / 102'400;
    if (object_size == 0) return 0;
    return -1 / std::expm1(static_cast<double>(object_size) * std::log1p(-chance_per_byte));
  }

  double bytes() const { return objects() * static_cast<double>(object_size); }

  void fields(auto& field) {
    field("AllocationKind", kind);
    field("TypeID", type_id);
    field("TypeName", type_name);
    field("ObjectSize", object_size);
  }
};

// Sums up the objects of one type since its last event, and does not name the type.
struct SampledObjectAllocation : View<SampledObjectAllocation, runtime(20), runtime(32)> {
  uint64_t type_id;
  uint32_t objects;
  uint64_t bytes;

  void fields(auto& field) {
    field("TypeID", type_id);
    field("ObjectCountForTypeSample", objects);
    field("TotalSizeForTypeSample", bytes);
  }
};

struct BulkType : View<BulkType, runtime(15)> {
  struct Type {
    uint64_t id;
    Text name;  // empty unless keyword 0x1000000 was on

    void fields(auto& field) {
      field("TypeID", id);
      field("Name", name);
    }
  };

  uint32_t count;
  Rows types;

  void fields(auto& field) {
    field("Count", count);
    field("Values", types);
  }
};

}  // namespace pvanalyze::clr

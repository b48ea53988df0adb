// The graph of a heap, as a .gcdump file has it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "pvanalyze/schema/finished/finished.h"

namespace pvanalyze::finished {

// Objects are numbered from 0, in the order in which `for_each_object` gives them.
struct Heap : Result<Heap> {
  static constexpr std::string_view name = "Heap";

  struct Object {
    uint32_t type = 0;  // in `type_names`
    uint32_t bytes = 0;
    double weight = 1;  // how many objects it stands for, if the file is a sample
    std::span<const uint32_t> targets;
  };

  struct Root {
    enum class Kind : uint8_t { static_field, thread_static_field, other };

    uint32_t object = 0;
    Kind kind = Kind::other;
    std::string name;  // of the field, or else in words
  };

  using Visitor = std::function<void(const Object&)>;

  std::vector<std::string> type_names;
  std::vector<Root> roots;
  std::function<void(const Visitor&)> for_each_object;
  bool is_whole = false;
};

}  // namespace pvanalyze::finished

// Chooses methods by what a user typed. A name can be written as any command prints it, as the JIT does, or
// as little as its end: "Cart.Add", "Cart<int>.Add(int)", "Cart.Save (async)", "Shop!Shop.Cart.Add(int32)".
// Case and type arguments do not count, and "*" is any text. A token such as 0x06000013 works too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/symbols/frame.h"

namespace pvanalyze {

class MethodPattern {
 public:
  // From the worst to the best.
  enum class Fit : uint8_t {
    none,
    in_type,    // the pattern names its type or namespace
    overload,   // its parameters differ, but not in number, as "Add(T)" and "Add(int)" do
    made_from,  // it is a lambda or a state machine of the method that is named
    exact,
  };

  // Throws UsageError if it names nothing.
  explicit MethodPattern(std::string_view typed);

  Fit fit(const Function& method) const;

  const std::string& typed() const { return typed_; }
  bool is_token() const { return token_.has_value(); }
  // Empty unless it was given.
  const std::string& module() const { return module_; }
  // With only dots between its parts, and without type arguments or parameters: "Cart.Add", "Cart..ctor".
  const std::string& name() const { return name_; }

 private:
  Fit fit(std::string_view printed) const;

  std::string typed_;
  std::optional<uint32_t> token_;
  std::string module_;
  std::string name_;
  std::string folded_name_;
  std::optional<std::string> detail_;  // what stood in parentheses
};

using MethodPatterns = std::vector<MethodPattern>;

// The indexes, in order, of the methods that fit some pattern best, or at least as well as `good_enough`.
std::vector<size_t> choose_methods(const MethodPatterns& patterns, const std::vector<Function>& methods,
                                   MethodPattern::Fit good_enough);

}  // namespace pvanalyze

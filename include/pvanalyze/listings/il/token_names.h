// Names for the types, methods, fields, signatures and strings that an assembly's tokens stand for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/symbols/frame_name.h"
#include "pvanalyze/symbols/il/assembly.h"

namespace pvanalyze::il {

// The assembly must outlive it. Where the metadata is damaged, the answer is nothing.
class TokenNames {
 public:
  explicit TokenNames(const Assembly& assembly) : assembly_(assembly) {}

  // "instance !0 System.Collections.Generic.List`1<int32>::get_Item(int32)". "!0" is the first parameter of a
  // generic type, and "!!0" that of a generic method. A string is in quotes, with escapes.
  std::optional<std::string> of_operand(Token token);

  std::optional<std::vector<std::string>> of_locals(Token signature) const;

  // As traces name the type or the method, so that the two can be compared.
  FrameName of_type(Token type) const;
  FrameName of_method(Token method) const;
  MethodName parts_of_method(Token method) const;

 private:
  const Assembly& assembly_;
  HashMap<uint32_t, std::string> known_;
};

}  // namespace pvanalyze::il

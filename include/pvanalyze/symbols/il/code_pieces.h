// A method's IL, cut at every statement and every branch, with what each piece does.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pvanalyze::il {

class Assembly;

struct CodePiece {
  uint32_t work = 0;           // roughly in cycles, without that of the methods that it calls
  bool ends_in_store = false;  // to a local variable
  // The offsets at which the method can go on. None if the JIT may know the way, as for a static flag.
  std::vector<uint32_t> next;
  std::vector<std::string> calls;  // each by its `call_name`; also "newarr", "box" and "throw"

  bool operator==(const CodePiece&) const = default;
};

using CodePieces = std::map<uint32_t, CodePiece>;  // by offset

// None if the method has no IL, or that is damaged.
CodePieces pieces_of(const Assembly& assembly, uint32_t method_token, std::set<uint32_t> statement_offsets);

// A method's name without the interface that it implements, and with no sign but "_".
std::string call_name(std::string_view method);

// Such a method most often does next to nothing, and is inlined.
bool is_accessor(std::string_view call);

}  // namespace pvanalyze::il

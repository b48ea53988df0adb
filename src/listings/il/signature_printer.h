// Prints the types and signatures of metadata (ECMA-335, II.23.2). Signatures can refer to each other, in a
// damaged file even in a circle, so a name that grows too deep or too long ends in "...".
#pragma once

#include <string>
#include <string_view>

#include "pvanalyze/symbols/il/assembly.h"

namespace pvanalyze::il {

enum class Spelling : uint8_t {
  listing,  // "uint8[], System.Collections.Generic.List`1/Enumerator<string>"
  runtime,  // "unsigned int8[],value class Enumerator<class System.String>", as in traces
};

struct MethodSignature {
  std::string result;      // after words such as "instance"
  std::string parameters;  // in their parentheses
};

// One object prints one name.
class SignaturePrinter {
 public:
  SignaturePrinter(const Assembly& assembly, Spelling spelling) : assembly_(assembly), spelling_(spelling) {}

  // False once anything that it read was damaged.
  bool ok() const { return ok_; }
  bool is_cut() const { return is_cut_; }

  std::string type(ByteReader& signature);
  std::string type(Token token);
  // With its namespace and the types around it.
  std::string nested_type(Token token, char separator);
  // A count, and then that many types.
  std::string type_list(ByteReader& signature);
  MethodSignature method(ByteReader& signature);

 private:
  std::string type_of_kind(uint8_t kind, ByteReader& signature);
  std::string own_name(Token type);
  std::string types(ByteReader& signature, uint32_t count);

  const Assembly& assembly_;
  Spelling spelling_;
  size_t depth_ = 0;
  size_t size_ = 0;  // roughly, of all that was printed
  bool is_cut_ = false;
  bool ok_ = true;
};

}  // namespace pvanalyze::il

// The name of a managed method as the runtime wrote it, copied out of its payload.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/code_events.h"

namespace pvanalyze {

// The parts share one string. Views last as long as the name.
class MethodName {
 public:
  MethodName() = default;
  explicit MethodName(const clr::MethodName& fields);
  // `signature` is the return type and the parameters: "void  (int32)".
  MethodName(std::string_view type, std::string_view method, std::string_view signature);

  bool empty() const { return method_size_ == 0; }

  // With its namespace.
  std::string_view type() const { return std::string_view(text_).substr(0, type_size_); }
  std::string_view method() const { return std::string_view(text_).substr(type_size_, method_size_); }
  std::string_view signature() const { return std::string_view(text_).substr(type_size_ + method_size_); }
  std::string_view return_type() const { return trim(signature().substr(0, signature().find('('))); }
  // In their parentheses.
  std::string_view parameters() const {
    return signature().substr(std::min(signature().find('('), signature().size()));
  }

 private:
  std::string text_;
  uint32_t type_size_ = 0;
  uint32_t method_size_ = 0;
};

}  // namespace pvanalyze

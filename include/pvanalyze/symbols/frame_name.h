// What a frame is called: in full for scripts, in parts, and as in the source for people. It is a value,
// which rows carry to wherever they are printed. Its views last as long as it does.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "pvanalyze/symbols/method_name.h"
#include "pvanalyze/symbols/source_name.h"

namespace pvanalyze {

struct SourceLine {
  std::string file;  // its path on the machine that built it
  uint32_t number = 0;
  // The JIT has merged that line's code with this one's, and nothing tells them apart.
  std::optional<uint32_t> other_number;

  // "Cart.cs:191", or "Cart.cs:191 or 193"
  std::string text() const;

  bool operator==(const SourceLine&) const = default;
};

class FrameName {
 public:
  enum class Kind : uint8_t {
    label,    // not a function: a thread, or a group of frames
    method,   // managed code
    symbol,   // native code
    unnamed,  // code of which at most the module is known
    type,     // a managed type, in a table that ranks those
    handler,  // a route's handler that was inlined, and is known only by its route
  };

  FrameName() = default;

  // `name_space_size` is for a dialect in which the name alone does not show it.
  static FrameName of_method(std::string_view module, const MethodName& method,
                             NameDialect dialect = NameDialect::clr,
                             std::optional<size_t> name_space_size = std::nullopt);
  // The symbol may end in its parameters.
  static FrameName of_symbol(std::string_view module, std::string_view symbol);
  // "module!?"
  static FrameName of_unnamed(std::string_view module);
  // "module+0x1a2b"
  static FrameName of_offset(std::string_view module, uint64_t offset);
  static FrameName of_label(std::string_view text);
  static FrameName of_type(std::string_view type);
  // "[handler of GET /cart]"
  static FrameName of_handler(std::string_view route);

  Kind kind() const { return kind_; }
  bool is_handler() const { return kind_ == Kind::handler; }

  // A copy of this method within that one. Its name says so: a small helper is hot because of where it is
  // used, and it has no machine code of its own.
  FrameName inlined_in(const FrameName& host) const;
  // The method whose machine code holds this one: itself, unless it is inlined.
  const FrameName& compiled() const { return host_ ? *host_ : *this; }

  // The name of one line of this method, or of all. The line is no part of `full` or `display`.
  FrameName at(const std::optional<SourceLine>& line) const;
  const std::optional<SourceLine>& line() const { return line_; }

  // " Cart.cs:191", or nothing, to follow the name.
  std::string line_suffix() const { return line_ ? " " + line_->text() : ""; }

  // "module!Namespace.Type.Method(parameters)", in the runtime's own words.
  const std::string& full() const { return full_; }

  std::string_view module() const { return part(0, module_size_); }
  // Nested types and generic arguments are no part of it. Empty for the global namespace and native code.
  std::string_view name_space() const { return part(type_begin_, type_begin_ + name_space_size_); }
  // "Namespace.Type". Empty for native code.
  std::string_view type() const { return part(type_begin_, type_end_); }
  std::string_view method() const { return part(method_begin_, parameters_begin_); }
  // "Namespace.Type.Method"
  std::string_view qualified_method() const { return part(type_begin_, parameters_begin_); }
  std::string_view parameters() const { return part(parameters_begin_, parameters_end_); }

  // As in the source. Native code keeps its module, since it has no type to place it.
  const std::string& display(NameForm form = NameForm::usual) const {
    return forms()[static_cast<size_t>(form)];
  }

  // The longest form that has at most `width` characters. If none has, it loses the start of its type, but
  // never the method's own name.
  std::string shortened(size_t width, NameForm longest = NameForm::usual) const;

  // Whether `test(text)` holds for any form in which the name is ever printed.
  template <class Test>
  bool matches(const Test& test) const {
    return test(full_) || std::any_of(forms().begin(), forms().end(), std::cref(test));
  }

  bool operator==(const FrameName& other) const { return full_ == other.full_ && line_ == other.line_; }
  size_t hash() const { return Hash()(full_) + (line_ ? line_->number : 0); }

 private:
  struct Parts {
    std::string_view module;
    std::string_view after_module;
    std::string_view type;
    std::string_view after_type;
    std::string_view method;
    std::string_view parameters;
  };

  FrameName(Kind kind, const Parts& parts);

  std::string_view part(size_t begin, size_t end) const {
    return std::string_view(full_).substr(begin, end - begin);
  }

  const NameForms& forms() const;
  NameForms make_forms() const;

  std::string full_;
  std::optional<SourceLine> line_;
  std::shared_ptr<const FrameName> host_;
  uint32_t module_size_ = 0;
  uint32_t type_begin_ = 0;
  uint32_t name_space_size_ = 0;
  uint32_t type_end_ = 0;
  uint32_t method_begin_ = 0;
  uint32_t parameters_begin_ = 0;
  uint32_t parameters_end_ = 0;
  Kind kind_ = Kind::label;
  NameDialect dialect_ = NameDialect::clr;
  bool returns_bool_ = false;
  // Made when first needed, since few of a trace's names are ever shown.
  mutable std::shared_ptr<const NameForms> forms_;
};

}  // namespace pvanalyze

// Takes names apart and spells them in every form. The lines of the input are a type, a method and a
// signature. Every spelling must be valid UTF-8.
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/symbols/application.h"
#include "pvanalyze/symbols/frame_roles.h"
#include "pvanalyze/symbols/managed_symbol.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace pvanalyze;
  const std::string text = from_utf8({data, size});
  std::vector<std::string_view> lines = split(text, '\n');
  lines.resize(3);
  const MethodName method(lines[0], lines[1], lines[2]);
  const auto is_broken = [](const std::string& spelling) {
    return from_utf8(as_bytes(spelling)) != spelling;
  };
  for (const FrameName& name :
       {FrameName::of_method("App", method), FrameName::of_method("App", method, NameDialect::mono),
        FrameName::of_symbol("lib.so", lines[0]), FrameName::of_type(lines[0])}) {
    if (name.matches(is_broken) || is_broken(name.shortened(size % 40))) std::abort();
    roles_of(name);
    is_application({"App", std::string(lines[1])}, name);
  }
  if (const std::optional<ManagedSymbol> symbol = parse_managed_symbol(lines[0])) {
    if (FrameName::of_method(symbol->module, symbol->name).matches(is_broken)) std::abort();
  }
  return 0;
}

#include "pvanalyze/trace/layout.h"

namespace pvanalyze {

std::string Enumeration::name_of(uint64_t value) const {
  value &= mask;
  for (const Name& name : names) {
    if (name.value == value) return name.text;
  }
  if (!is_flags) return {};
  std::string joined;
  for (auto name = names.rbegin(); name != names.rend(); ++name) {
    if (name->value == 0 || (value & name->value) != name->value) continue;
    value &= ~name->value;
    joined.insert(0, joined.empty() ? name->text : name->text + ", ");
  }
  return value == 0 ? joined : std::string();
}

}  // namespace pvanalyze

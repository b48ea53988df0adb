#include "names.h"

#include <array>
#include <utility>

#include "pvanalyze/base/text.h"

namespace pvanalyze::gcdump {
namespace {

// The tools' words for the kinds of root, and those that a snapshot in a trace gets.
constexpr auto root_words = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"local vars", "local variable"},
    {"pinned local vars", "local variable"},
    {"strong handles", "strong handle"},
    {"pinning handles", "pinned handle"},
    {"pinned handles", "pinned handle"},
    {"finalizer handles", "finalizer queue"},
    {"dependent handles", "dependent handle"},
    {"other handles", "root within the runtime"},
});

}  // namespace

std::string_view without_size_class(std::string_view type_name) {
  const size_t at = type_name.rfind(" (");
  if (at == std::string_view::npos) return type_name;
  const std::string_view remark = type_name.substr(at + 2);
  const bool is_class =
      remark.starts_with("Bytes >") || remark.starts_with("Ptrs") || remark.starts_with("NoPtrs");
  return is_class ? type_name.substr(0, at) : type_name;
}

finished::Heap::Root root_named(std::string_view name, const finished::Heap::Root& group) {
  using Kind = finished::Heap::Root::Kind;
  if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
  // The type before the field's name is that of its value for one tool, and its class for another.
  if (name.starts_with("static var ") || name.starts_with("thread static var ")) {
    const bool is_of_thread = name.starts_with("thread") || group.name == "thread static vars";
    return {.kind = is_of_thread ? Kind::thread_static_field : Kind::static_field,
            .name = std::string(name.substr(name.find_last_of(". ") + 1))};
  }
  for (const auto& [theirs, ours] : root_words) {
    if (equals_ignoring_case(name, theirs)) return {.name = std::string(ours)};
  }
  return {.name = std::string(name)};
}

}  // namespace pvanalyze::gcdump

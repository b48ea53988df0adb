#include "pvanalyze/symbols/frame_name.h"

#include <fmt/format.h>

#include "pvanalyze/base/interner.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

// "std::vector<>::push_back"
std::string without_template_arguments(std::string_view symbol) {
  std::string plain;
  int depth = 0;
  for (const char letter : symbol) {
    if (letter == '>' && depth > 0) --depth;
    if (depth == 0) plain += letter;
    if (letter == '<' && !plain.ends_with("operator<") && !plain.ends_with("operator<<")) ++depth;
  }
  return plain;
}

}  // namespace

FrameName::FrameName(Kind kind, const Parts& parts) : kind_(kind) {
  const auto append = [this](std::string_view text) {
    return static_cast<uint32_t>(full_.append(text).size());
  };
  module_size_ = append(parts.module);
  type_begin_ = append(parts.after_module);
  type_end_ = append(parts.type);
  method_begin_ = append(parts.after_type);
  parameters_begin_ = append(parts.method);
  parameters_end_ = append(parts.parameters);
}

FrameName FrameName::of_method(std::string_view module, const MethodName& method, NameDialect dialect,
                               std::optional<size_t> name_space_size) {
  FrameName name(Kind::method, {module, "!", method.type(), ".", method.method(), method.parameters()});
  name.name_space_size_ =
      static_cast<uint32_t>(name_space_size.value_or(name_space_of(method.type()).size()));
  name.dialect_ = dialect;
  name.returns_bool_ = method.return_type().ends_with("bool");
  return name;
}

FrameName FrameName::of_symbol(std::string_view module, std::string_view symbol) {
  const std::string_view function = symbol.substr(0, symbol.find('(', 1));
  return {Kind::symbol, {module, "!", {}, {}, function, symbol.substr(function.size())}};
}

FrameName FrameName::of_unnamed(std::string_view module) {
  return {Kind::unnamed, {module, "!", {}, {}, "?"}};
}

FrameName FrameName::of_offset(std::string_view module, uint64_t offset) {
  return {Kind::unnamed, {module, "+", {}, {}, fmt::format("{:#x}", offset)}};
}

FrameName FrameName::of_label(std::string_view text) {
  return {Kind::label, {.method = text}};
}

FrameName FrameName::of_handler(std::string_view route) {
  return {Kind::handler, {.method = fmt::format("[handler of {}]", route)}};
}

std::string SourceLine::text() const {
  return fmt::format("{}:{}{}", file_name_of(file), number,
                     other_number ? fmt::format(" or {}", *other_number) : "");
}

FrameName FrameName::at(const std::optional<SourceLine>& line) const {
  FrameName name = *this;
  name.line_ = line;
  return name;
}

FrameName FrameName::inlined_in(const FrameName& host) const {
  FrameName name = *this;
  name.full_ += fmt::format(" [inlined in {}{}]", host.qualified_method(), host.parameters());
  name.host_ = std::make_shared<const FrameName>(host);
  name.forms_.reset();
  return name;
}

FrameName FrameName::of_type(std::string_view type) {
  return {Kind::type, {.type = type}};
}

const NameForms& FrameName::forms() const {
  if (!forms_) forms_ = std::make_shared<const NameForms>(make_forms());
  return *forms_;
}

NameForms FrameName::make_forms() const {
  if (kind_ == Kind::type) return source_type_forms(full_);
  if (kind_ == Kind::method) {
    NameForms forms =
        source_forms({dialect_, type(), name_space_size_, method(), parameters(), returns_bool_});
    for (size_t form = 0; host_ && form < index_of(NameForm::without_outer_types); ++form)
      forms[form] += fmt::format(" [in {}]", host_->display(NameForm::without_outer_types));
    return forms;
  }
  if (kind_ != Kind::symbol) return {full_, full_, full_, full_, full_, full_};
  const std::string plain = without_template_arguments(method());
  const size_t scope = plain.rfind("::");
  return {full_,
          full_,
          std::string(part(0, parameters_begin_)),
          fmt::format("{}!{}", module(), plain),
          plain,
          plain.substr(scope == std::string::npos ? 0 : scope + 2)};
}

std::string FrameName::shortened(size_t width, NameForm longest) const {
  for (size_t form = index_of(longest); form < index_of(NameForm::bare); ++form) {
    if (kind_ == Kind::type && form == index_of(NameForm::without_type_arguments)) {
      for (const std::string& name : abridged_type_names(full_)) {
        if (utf16_length(name) <= width) return name;
      }
    }
    if (utf16_length(forms()[form]) <= width) return forms()[form];
  }
  const std::string& briefest = display(NameForm::without_outer_types);
  const size_t own_length = kind_ == Kind::type ? 0 : utf16_length(display(NameForm::bare));
  const std::string_view tail =
      last_units(briefest, std::max(own_length, width - std::min<size_t>(width, 3)));
  return tail.size() == briefest.size() ? briefest : "..." + std::string(tail);
}

}  // namespace pvanalyze

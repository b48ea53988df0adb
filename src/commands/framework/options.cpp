#include "pvanalyze/commands/framework/options.h"

#include <fmt/format.h>

namespace pvanalyze {

Option& Options::flag(const std::string& name, bool& target, std::string help) {
  return add({name, "", std::move(help), [name, &target](const std::string& text) {
                target = parse_choice(name, text, {"false", "true"}) == 1;
              }});
}

Option& Options::text(const std::string& name, std::string value_name, std::string& target,
                      std::string help) {
  return add(
      {name, std::move(value_name), std::move(help), [&target](const std::string& text) { target = text; }});
}

Option& Options::texts(const std::string& name, std::string value_name, std::vector<std::string>& target,
                       std::string help) {
  Option& option = add({name, std::move(value_name), std::move(help),
                        [&target](const std::string& text) { target.push_back(text); }});
  option.is_repeatable = true;
  return option;
}

Option& Options::count(const std::string& name, size_t& target, std::string help) {
  return add({name, "N", std::move(help),
              [name, &target](const std::string& text) { target = parse_count(name, text); },
              target == 0 ? "" : std::to_string(target)});
}

Option& Options::count(const std::string& name, std::optional<size_t>& target, std::string help) {
  return add({name, "N", std::move(help),
              [name, &target](const std::string& text) { target = parse_count(name, text); }});
}

Option& Options::time(const std::string& name, double& target_ms, std::string help) {
  const bool has_default = target_ms > 0 && std::isfinite(target_ms);
  return add({name, "TIME", std::move(help),
              [name, &target_ms](const std::string& text) { target_ms = parse_time_ms(name, text); },
              has_default ? fmt::format("{}ms", target_ms) : ""});
}

}  // namespace pvanalyze

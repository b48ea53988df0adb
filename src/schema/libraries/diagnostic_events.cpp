#include "pvanalyze/schema/libraries/diagnostic_events.h"

#include <fmt/format.h>

#include <charconv>
#include <memory>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/libraries/named_values.h"

namespace pvanalyze::libraries {
namespace {

std::optional<DiagnosticEvent::Role> diagnostic_role(std::string_view name) {
  using Role = DiagnosticEvent::Role;
  if (name == "Event") return Role::plain;
  if (name == "Activity/Stop") return Role::span_end;
  if (name == "Activity/Start" || name.find("Activity") == std::string_view::npos) return std::nullopt;
  if (name.ends_with("/Start")) return Role::start;
  return name.ends_with("/Stop") ? std::optional(Role::stop) : std::nullopt;
}

Text text_field(ValueList values, std::string_view name) {
  const Value* const value = values.find(name);
  return value == nullptr ? Text() : Text{value->bytes, value->kind == ValueKind::utf16};
}

// "00:01:02.5000000". A span of a day or more has a form that this does not take.
std::optional<double> time_span_ms(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 3 || parts.front().size() != 2) return std::nullopt;
  double seconds = 0;
  for (const std::string_view part : parts) {
    const std::optional<double> number = parse_real(part);
    if (!number) return std::nullopt;
    seconds = 60 * seconds + *number;
  }
  return 1000 * seconds;
}

bool starts_with_dotted_key(std::string_view text) {
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.");
  return end != std::string_view::npos && text.substr(end).starts_with(", ") &&
         text.substr(0, end).find('.') != std::string_view::npos;
}

}  // namespace

std::optional<std::string> DiagnosticEvent::argument(std::string_view key) const {
  if (arguments == nullptr) return std::nullopt;
  for (const Value& pair : ValueList::inside(*arguments)) {
    const ValueList members = ValueList::inside(pair);
    if (text_field(members, "Key").equals(key)) return text_field(members, "Value").str();
  }
  return std::nullopt;
}

std::optional<int> DiagnosticEvent::http_status() const {
  // A whole response is written as "StatusCode: 200, ReasonPhrase: ...".
  constexpr std::string_view lead = "StatusCode: ";
  std::optional<std::string> text = argument("StatusCode");
  if (!text) text = argument("Response");
  if (!text) return std::nullopt;
  int status = 0;
  std::from_chars(text->data() + (text->starts_with(lead) ? lead.size() : 0), text->data() + text->size(),
                  status);
  return status >= 100 && status <= 999 ? std::optional(status) : std::nullopt;
}

std::optional<double> DiagnosticEvent::span_duration_ms() const {
  constexpr double ticks_per_ms = 10'000;
  if (const std::optional<double> ticks = parse_real(argument("Ticks").value_or("")))
    return *ticks / ticks_per_ms;
  return time_span_ms(argument("Duration").value_or(""));
}

std::optional<std::function<bool(Bytes, DiagnosticEvent&)>> DiagnosticEvent::reader_for(
    const EventType& type) {
  if (type.provider != diagnostic_source_provider) return std::nullopt;
  clr::Description description = clr::describe(type);
  const std::optional<Role> role = diagnostic_role(description.name);
  if (!role) return std::nullopt;
  const auto layout = std::make_shared<const Layout>(std::move(description.layout));
  return [role = *role, layout, decoder = PayloadDecoder()](Bytes payload, DiagnosticEvent& event) mutable {
    if (!decoder.decode(*layout, payload)) return false;
    const ValueList values = decoder.values();
    event = {role, text_field(values, "SourceName"),
             text_field(values, role == Role::span_end ? "ActivityName" : "EventName"),
             values.find("Arguments")};
    return true;
  };
}

std::optional<std::string_view> tag_in(std::string_view tags, std::string_view key) {
  constexpr std::string_view between = "],[";
  const std::string lead = fmt::format("{}{}, ", between, key);
  size_t begin = lead.size() - 2;
  if (!tags.starts_with(std::string_view(lead).substr(2))) {
    begin = tags.find(lead);
    if (begin == std::string_view::npos) return std::nullopt;
    begin += lead.size();
  }
  tags.remove_prefix(begin);
  for (size_t end = tags.find(between); end != std::string_view::npos; end = tags.find(between, end + 1)) {
    if (starts_with_dotted_key(tags.substr(end + between.size()))) return tags.substr(0, end);
  }
  return tags.substr(0, tags.rfind(']'));
}

}  // namespace pvanalyze::libraries

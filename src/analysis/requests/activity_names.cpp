#include "pvanalyze/analysis/requests/activity_names.h"

#include <fmt/format.h>

#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {

void name_request(Activity& request, std::string_view method, const std::optional<std::string>& route_values,
                  const std::optional<std::string>& logged_route) {
  constexpr size_t longest_method = 20;
  request.name.assign(first_units(method, longest_method)) += ' ';
  const bool has_values = route_values && !route_values->empty();
  const std::string with_values = has_values ? route_from_values(request.path, *route_values) : "";
  const std::string_view route = has_values ? with_values : without_last_slash(request.path);
  const bool has_parameters = route.find('{') != std::string::npos;
  if (!has_parameters && logged_route) {
    request.name += *logged_route;
  } else if (!has_values && request.status == 404) {
    request.name += route;
    request.naming = Naming::not_found;
  } else if (!has_parameters && (!request.status || request.has_failed())) {
    // An error handler clears the route values, so a failed request without any may have had some.
    append_guessed_route(request.name, request.path);
    request.naming = Naming::guessed;
  } else {
    request.name += route;
  }
}

void name_call(Activity& call, const StartText& text) {
  call.path = text.path;
  call.name = text.name;
  call.naming = Naming::guessed;
}

std::optional<PairedEvent> as_paired_event(const EventType& type) {
  // The runtime's and the kernel's own Start and Stop events only carry the id of the activity around them.
  const clr::Description description = clr::describe(type);
  const std::string& provider = type.provider;
  if (description.is_built_in || provider == libraries::tasks_provider ||
      provider == libraries::metrics_provider || provider == libraries::hosting_provider ||
      provider.starts_with("Microsoft-Windows-")) {
    return std::nullopt;
  }
  const bool is_start = description.name.ends_with("/Start");
  if (!is_start && !description.name.ends_with("/Stop")) return std::nullopt;
  const std::string stem = description.name.substr(0, description.name.rfind('/'));
  const bool is_of_http = provider == libraries::http_provider || provider == libraries::kestrel_provider;
  if (is_of_http && stem == "Request") return std::nullopt;
  return PairedEvent{fmt::format("{}/{}", provider, stem), is_start,
                     !is_of_http && provider != libraries::logging_provider};
}

}  // namespace pvanalyze

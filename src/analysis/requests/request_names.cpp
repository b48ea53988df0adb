#include "pvanalyze/analysis/requests/request_names.h"

#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {

void add_route_values(Activity& request, std::string_view route_values) {
  const std::string route = route_values.empty() ? std::string(without_last_slash(request.path))
                                                 : route_from_values(request.path, route_values);
  if (route.find('{') != std::string::npos) return request.attributes.set(route_attribute, route);
  // An error handler clears the route values, so a failed request without any may have had some.
  if (request.attributes.find(route_attribute) || request.has_failed()) return;
  if (route_values.empty() && request.status == 404) {
    request.naming = Naming::not_found;
  } else {
    request.attributes.set(route_attribute, route);
  }
}

void name_request(Activity& request) {
  constexpr size_t longest_method = 20;
  request.name.assign(first_units(request.attributes.find(method_attribute).value_or(""), longest_method)) +=
      ' ';
  if (const std::optional<std::string_view> route = request.attributes.find(route_attribute)) {
    request.name += *route;
  } else if (request.naming == Naming::not_found) {
    request.name += without_last_slash(request.path);
  } else {
    append_guessed_route(request.name, request.path);
    request.naming = Naming::guessed;
  }
}

}  // namespace pvanalyze

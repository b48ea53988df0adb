#include "pvanalyze/analysis/requests/start_texts.h"

#include <fmt/format.h>

#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

void set_path(StartText& text, const libraries::Text& path_and_query) {
  path_and_query.append_to(text.path);
  make_plain(text.path);
}

}  // namespace

void describe_start(const libraries::HostRequestStart& request, StartText& text) {
  request.method.append_to(text.method);
  set_path(text, request.path);
}

void describe_start(const libraries::KestrelRequestStart& request, StartText& text) {
  describe_start(libraries::HostRequestStart{.method = request.method, .path = request.path}, text);
}

void describe_start(const libraries::HttpCallStart& call, StartText& text) {
  constexpr size_t longest_host = 255;
  set_path(text, call.path_and_query);
  std::string& name = text.name;
  call.host.append_to(name);
  name.resize(first_units(name, longest_host).size());
  if (call.port != (call.scheme.equals("https") ? 443 : 80)) {
    const fmt::format_int port(call.port);
    (name += ':').append(port.data(), port.size());
  }
  append_guessed_route(name, text.path);
}

}  // namespace pvanalyze

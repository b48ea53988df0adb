#include "start_texts.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "pvanalyze/analysis/requests/endpoint_names.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

void set_path(StartText& text, const libraries::Text& path_and_query) {
  path_and_query.append_to(text.path);
  make_plain(text.path);
}

// For a text whose name holds the host.
void finish_call_name(StartText& text) {
  constexpr size_t longest_host = 255;
  text.name.resize(first_units(text.name, longest_host).size());
  append_guessed_route(text.name, text.path);
}

}  // namespace

StartText request_text(std::string method, std::string path) {
  make_plain(path);
  return {std::move(path), std::move(method)};
}

StartText call_text(std::string_view url) {
  if (const size_t scheme_end = url.find("://"); scheme_end != std::string_view::npos)
    url.remove_prefix(scheme_end + 3);
  const std::string_view authority = url.substr(0, url.find_first_of("/?#"));
  // A user's name and password may stand before the host.
  StartText text{.path = std::string(url.substr(authority.size())),
                 .name = std::string(authority.substr(authority.rfind('@') + 1))};
  make_plain(text.path);
  finish_call_name(text);
  return text;
}

bool is_grpc_method(std::string_view path) {
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  const size_t method = path.rfind('/') + 1;
  if (std::count(path.begin(), path.end(), '/') != 2 || !path.starts_with('/') || method == path.size())
    return false;
  // A service's name follows its package, if it has one.
  const size_t package_end = path.rfind('.', method);
  if (package_end != std::string_view::npos)
    return package_end + 1 < method && is_capital(path[package_end + 1]);
  return is_capital(path[1]) && is_capital(path[method]);
}

void describe_start(const libraries::HostRequestStart& request, StartText& text) {
  request.method.append_to(text.method);
  set_path(text, request.path);
}

void describe_start(const libraries::HttpCallStart& call, StartText& text) {
  set_path(text, call.path_and_query);
  call.host.append_to(text.name);
  if (call.port != (call.scheme.equals("https") ? 443 : 80)) {
    const fmt::format_int port(call.port);
    (text.name += ':').append(port.data(), port.size());
  }
  finish_call_name(text);
  text.is_grpc = call.major_version >= 2U && is_grpc_method(text.path);
}

}  // namespace pvanalyze

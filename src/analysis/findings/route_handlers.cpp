#include "pvanalyze/analysis/findings/route_handlers.h"

#include <algorithm>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/requests/requests_part.h"
#include "request_evidence.h"

namespace pvanalyze {
namespace {

std::optional<FunctionId> route_stub_of(const Survey& survey, const std::vector<OriginWeight>& weights) {
  CallSites& sites = survey.sites();
  const auto is_stub_and_server = [&code = sites.code()](FunctionId callee, FunctionId caller) {
    return is_compiled_expression(code.function(callee).name) &&
           code.function(caller).name.module().starts_with("Microsoft.AspNetCore.");
  };
  OrderedMap<FunctionId, double> amounts;
  double total = 0;
  for (const auto& [origin, weight] : weights) {
    total += weight.amount;
    if (!may_have_names(survey, origin)) continue;
    const std::vector<FunctionId>& methods = sites.methods(origin.site);
    const auto stub = std::adjacent_find(methods.begin(), methods.end(), is_stub_and_server);
    if (stub != methods.end()) amounts[*stub] += weight.amount;
  }
  for (const auto& [stub, amount] : amounts) {
    if (amount > total / 2) return stub;
  }
  return std::nullopt;
}

std::optional<std::string_view> endpoint_of_stub(const RequestsPart& requests, FunctionId stub) {
  OrderedMap<std::string_view, double> by_endpoint;
  double all_samples = 0;
  const auto count_samples = [&](std::string_view endpoint, const TimeUse& use) {
    for (const auto& [site, count] : use.first_thread_samples) {
      const std::vector<FunctionId>& methods = requests.sites().methods(site);
      if (std::find(methods.begin(), methods.end(), stub) == methods.end()) continue;
      by_endpoint[endpoint] += static_cast<double>(count);
      all_samples += static_cast<double>(count);
    }
  };
  for (const ActivityRow& row : requests.totals().endpoints) count_samples(row.name, row.use);
  for (const Activity& request : requests.totals().unfinished) count_samples(request.name, request.use);
  // If a middleware awaits, the stub may run on a thread that has begun another request.
  constexpr double nearly_all_percent = 90;
  for (const auto& [endpoint, samples] : by_endpoint) {
    if (endpoint != others_name && percent_of(samples, all_samples) >= nearly_all_percent)
      return endpoint_in_evidence(endpoint);
  }
  return std::nullopt;
}

}  // namespace

bool is_compiled_expression(const FrameName& name) {
  return name.method().starts_with("lambda_method");
}

std::optional<FrameName> route_handler_of(const Survey& survey, const std::vector<OriginWeight>& weights) {
  const std::optional<FunctionId> stub = route_stub_of(survey, weights);
  if (!stub) return std::nullopt;
  const std::string_view endpoint = endpoint_of_stub(survey.part<RequestsPart>(), *stub).value_or("a route");
  return FrameName::of_handler(endpoint);
}

}  // namespace pvanalyze

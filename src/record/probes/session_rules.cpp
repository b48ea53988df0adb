#include "pvanalyze/record/probes/session_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <random>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/libraries/library_view.h"

namespace pvanalyze::record {
namespace {

bool is_net_9_or_later(const Target& target) {
  const std::string version = target.runtime_version.value_or("");
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  return major >= 9;
}

// Null if the session lacks it.
Provider* provider_named(SessionRequest& session, std::string_view name) {
  const auto found =
      std::find_if(session.providers.begin(), session.providers.end(),
                   [name](const Provider& provider) { return equals_ignoring_case(provider.name, name); });
  return found == session.providers.end() ? nullptr : &*found;
}

}  // namespace

void read_meters_from_sidecar(ProbeSetup& setup) {
  const bool is_sampled =
      provider_named(setup.session, clr::name_of(clr::Provider::sample_profiler)) != nullptr;
  if (setup.target.is_local || !is_sampled || !is_net_9_or_later(setup.target) ||
      provider_named(setup.session, libraries::metrics_provider) != nullptr) {
    return;
  }
  // The limits are those of --profile counters, since only recordings that agree on them can share the
  // meters.
  setup.session.providers.push_back(
      {std::string(libraries::metrics_provider), 0x2, 4,
       "SessionId=SHARED;Metrics=System.Runtime;RefreshInterval=1;MaxTimeSeries=1000;MaxHistograms=100"});
}

void give_meters_a_client_id(ProbeSetup& setup) {
  Provider* const meters = provider_named(setup.session, libraries::metrics_provider);
  if (meters == nullptr || meters->arguments.empty() ||
      contains_ignoring_case(meters->arguments, "ClientId="))
    return;
  std::random_device random;
  meters->arguments += fmt::format(";ClientId=pvanalyze-{:08x}{:08x}", random(), random());
}

void skip_methods_for_gcs_alone(ProbeSetup& setup) {
  constexpr uint64_t gc_keyword = 0x1;
  constexpr uint32_t level_without_allocations = 4;
  const Provider* const runtime = provider_named(setup.session, clr::name_of(clr::Provider::runtime));
  setup.session.is_of_gcs_alone =
      setup.session.providers.size() == 1 && runtime != nullptr && runtime->keywords == gc_keyword &&
      runtime->level == level_without_allocations && is_net_9_or_later(setup.target);
}

}  // namespace pvanalyze::record

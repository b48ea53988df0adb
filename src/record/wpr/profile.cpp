// It keeps to the elements that every Windows 10 knows. Their order matters: collectors, providers, profiles.
#include "pvanalyze/record/wpr/profile.h"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <sstream>

#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/catalog.h"

namespace pvanalyze::record::wpr {
namespace {

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

// Modules, methods and IL maps: as they load, and all of them when the trace is saved.
constexpr uint64_t keywords_for_names = 0x20098;
constexpr uint64_t keywords_for_names_on_save = 0x20118;
constexpr uint64_t keyword_for_stacks = 0x40000000;

// Those whose GUID is not the hash of their name.
constexpr auto provider_guids = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"Microsoft-Windows-DotNETRuntime", "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4"},
     {"Microsoft-Windows-DotNETRuntimePrivate", "763fd754-7086-4dfe-95eb-c01a46faf4ca"},
     {"System.Threading.Tasks.TplEventSource", "2e5dba47-a3d2-4d16-8ee0-6671ffdcd7b5"},
     {"System.Diagnostics.Eventing.FrameworkEventSource", "8e9f5090-2d75-4d03-8a81-e5afbf85daf1"}});

bool is_provider(const Provider& provider, clr::Provider known) {
  return equals_ignoring_case(provider.name, clr::name_of(known));
}

// A star asks wpr to hash the name, as an EventSource does. A GUID, or a provider of Windows, needs none.
std::string name_for_wpr(const std::string& provider) {
  for (const auto& [name, guid] : provider_guids) {
    if (equals_ignoring_case(name, provider)) return std::string(guid);
  }
  const bool is_guid =
      provider.size() == 36 && provider.find_first_not_of("0123456789abcdefABCDEF-") == std::string::npos;
  const bool is_known_to_wpr =
      is_guid || provider.starts_with('*') || provider.starts_with("Microsoft-Windows-");
  return is_known_to_wpr ? provider : '*' + provider;
}

pugi::xml_node add_element(pugi::xml_node parent, const char* name, Attributes attributes = {}) {
  pugi::xml_node element = parent.append_child(name);
  for (const auto& [key, value] : attributes) element.append_attribute(key) = value.c_str();
  return element;
}

void add_values(pugi::xml_node list, const char* name, std::initializer_list<std::string> values) {
  for (const std::string& value : values) add_element(list, name, {{"Value", value}});
}

void add_keywords(pugi::xml_node provider, const char* list, uint64_t keywords) {
  add_values(add_element(provider, list), "Keyword", {fmt::format("0x{:X}", keywords)});
}

void add_collectors(pugi::xml_node profiles, const Plan& plan) {
  const auto add = [&profiles](const char* kind, const char* id, const char* name, uint64_t mib) {
    const pugi::xml_node collector = add_element(profiles, kind, {{"Id", id}, {"Name", name}});
    add_values(collector, "BufferSize", {"1024"});
    add_values(collector, "Buffers", {std::to_string(std::max<uint64_t>(mib, 8))});
  };
  const uint64_t events_mib = plan.ring_bytes ? *plan.ring_bytes >> 20 : 384;
  const uint64_t kernel_mib = plan.has_samples() ? events_mib * 2 / 3 : events_mib / 10;
  add("SystemCollector", "Kernel", "NT Kernel Logger", kernel_mib);
  add("EventCollector", "Events", "Events", events_mib - kernel_mib);
  add("EventCollector", "Names", "Names", 128);  // The names of all methods must fit, however small the ring.
}

void add_kernel_provider(pugi::xml_node profiles, const Plan& plan) {
  const pugi::xml_node kernel = add_element(profiles, "SystemProvider", {{"Id", "KernelEvents"}});
  const pugi::xml_node keywords = add_element(kernel, "Keywords");
  add_values(keywords, "Keyword", {"ProcessThread", "Loader"});
  if (!plan.has_samples()) return;
  add_values(keywords, "Keyword",
             {"SampledProfile", "CSwitch", "ReadyThread", "DiskIO", "DiskIOInit", "Filename", "FileIO",
              "FileIOInit", "HardFaults"});
  add_values(add_element(kernel, "Stacks"), "Stack",
             {"SampledProfile", "CSwitch", "ReadyThread", "DiskReadInit", "DiskWriteInit"});
}

// Returns their ids.
std::vector<std::string> add_event_providers(pugi::xml_node profiles, const Plan& plan) {
  std::vector<std::string> ids;
  for (const Provider& provider : plan.providers) {
    if (!can_record(provider) || is_provider(provider, clr::Provider::sample_profiler)) continue;
    ids.push_back(fmt::format("Provider{}", ids.size() + 1));
    const pugi::xml_node element = add_element(profiles, "EventProvider",
                                               {{"Id", ids.back()},
                                                {"Name", name_for_wpr(provider.name)},
                                                {"Level", std::to_string(provider.level)}});
    // No bit is shared with the names' provider, so that no event comes twice.
    add_keywords(element, "Keywords",
                 is_provider(provider, clr::Provider::runtime)
                     ? (provider.keywords & ~keywords_for_names) | keyword_for_stacks
                     : provider.keywords);
  }
  const pugi::xml_node names = add_element(
      profiles, "EventProvider",
      {{"Id", "MethodNames"}, {"Name", "DotNetProvider"}, {"Level", "5"}, {"NonPagedMemory", "true"}});
  add_keywords(names, "Keywords", keywords_for_names);
  add_keywords(names, "CaptureStateOnSave", keywords_for_names_on_save);
  return ids;
}

// wpr wants one for each mode, whichever is used.
void add_profiles(pugi::xml_node profiles, const std::vector<std::string>& provider_ids) {
  const auto add = [&profiles](const char* mode) {
    return add_element(profiles, "Profile",
                       {{"Id", fmt::format("{}.{}", profile_name, mode)},
                        {"Name", "pvanalyze"},
                        {"Description", "pvanalyze"},
                        {"DetailLevel", "Verbose"},
                        {"LoggingMode", mode}});
  };
  const pugi::xml_node collectors = add_element(add("File"), "Collectors");
  add_values(add_element(collectors, "SystemCollectorId", {{"Value", "Kernel"}}), "SystemProviderId",
             {"KernelEvents"});
  const auto connect = [&collectors](const char* collector, const std::vector<std::string>& ids) {
    const pugi::xml_node list =
        add_element(add_element(collectors, "EventCollectorId", {{"Value", collector}}), "EventProviders");
    for (const std::string& id : ids) add_values(list, "EventProviderId", {id});
  };
  if (!provider_ids.empty()) connect("Events", provider_ids);
  connect("Names", {"MethodNames"});
  add("Memory").append_attribute("Base") = fmt::format("{}.File", profile_name).c_str();
}

// What another machine needs to read the trace.
void add_merge_settings(pugi::xml_node root) {
  const pugi::xml_node merge = add_element(add_element(root, "TraceMergeProperties"), "TraceMergeProperty",
                                           {{"Id", "Merge"}, {"Name", "Merge"}});
  add_values(merge, "DeletePreMergedTraceFiles", {"true"});
  add_values(add_element(merge, "CustomEvents"), "CustomEvent",
             {"ImageId", "BuildInfo", "VolumeMapping", "EventMetadata"});
}

}  // namespace

bool Plan::has_samples() const {
  return std::any_of(providers.begin(), providers.end(), [](const Provider& provider) {
    return is_provider(provider, clr::Provider::sample_profiler);
  });
}

std::string profile_xml(const Plan& plan) {
  pugi::xml_document document;
  const pugi::xml_node root = add_element(document.root(), "WindowsPerformanceRecorder",
                                          {{"Version", "1.0"}, {"Author", "pvanalyze"}});
  const pugi::xml_node profiles = add_element(root, "Profiles");
  add_collectors(profiles, plan);
  add_kernel_provider(profiles, plan);
  add_profiles(profiles, add_event_providers(profiles, plan));
  add_merge_settings(root);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace pvanalyze::record::wpr

#include "live_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "pvanalyze/analysis/overview/profiles.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/option_values.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/typed_amounts.h"

namespace pvanalyze {
namespace {

// A time with a unit of its own stays as it is.
std::string in_seconds(const std::string& text) {
  return is_bare_number(text) ? text + "s" : text;
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

int64_t parse_process_id(std::string_view option, std::string_view text) {
  const uint64_t id = parse_count(option, text);
  if (id == 0 || id > INT32_MAX)
    throw UsageError(fmt::format("{} takes a PID, and '{}' is none", option, text));
  return static_cast<int64_t>(id);
}

}  // namespace

Milliseconds parse_delay(std::string_view option, std::string_view text) {
  const double time_ms = parse_time_with_unit_ms(option, text);
  constexpr double longest_ms = 1e11;  // three years; twenty times that still fits a clock
  return Milliseconds(static_cast<int64_t>(std::ceil(std::min(time_ms, longest_ms))));
}

Milliseconds parse_duration(std::string_view option, std::string_view text) {
  const Milliseconds duration = parse_delay(option, text);
  if (duration == Milliseconds(0))
    throw UsageError(fmt::format("{} takes a time above 0, as in 30s, 5m or 00:00:30", option));
  return duration;
}

void declare_everywhere(Options& options, bool& everywhere) {
  options.flag("--everywhere", everywhere, "If TMPDIR is set, also find the processes whose TMPDIR differs");
}

void LiveOptions::declare_target(Options& options) {
  options.program(program);
  options.add({"--process-id", "PID", "Attach to this process",
               [this](const std::string& text) { process_id = parse_process_id("--process-id", text); }});
  options.text("--name", "TEXT", name, "Attach to the one process with this in its name or command line")
      .other_names = {"-n"};
  options.add({"--process", "TEXT", "The same as --process-id for a number, and else as --name",
               [this](const std::string& text) {
                 if (is_digits(text)) {
                   process_id = parse_process_id("--process", text);
                 } else {
                   name = text;
                 }
               }});
  options.text("--socket", "PATH", socket,
               "Attach to the process that listens here, if several have one PID");
  declare_everywhere(options, everywhere);
  options.add({"--duration", "TIME", "Stop after this long, as in 30s, 5m or 00:00:30",
               [this](const std::string& text) { duration = parse_duration("--duration", text); }});
  options.add({"--duration-seconds", "N", "Stop after N seconds", [this](const std::string& text) {
                 duration = parse_duration("--duration-seconds", in_seconds(text));
               }});
  options.add(
      {"--delay-seconds", "N", "Let the process run for N seconds before starting",
       [this](const std::string& text) { delay = parse_delay("--delay-seconds", in_seconds(text)); }});
}

void LiveOptions::declare_recording(Options& options) {
  std::vector<std::string> names;
  for (const RecordingProfile& profile : recording_profiles()) names.emplace_back(profile.name);
  const auto add_profiles = [this, names](const std::string& list) {
    for (const std::string_view text : split(list, ','))
      profiles.push_back(recording_profiles()[parse_choice("--profile", trim(text), names)].name);
  };
  options.add({"--profile", "NAME", "What to record", add_profiles, "", names}).is_repeatable = true;
  const auto add_providers = [this](const std::string& list) { record::add_providers(providers, list); };
  options
      .add({"--providers", "LIST", "NAME[:KEYWORDS[:LEVEL[:ARGUMENTS]]],... as for dotnet-trace",
            add_providers})
      .is_repeatable = true;
  options.count("--buffersize", buffer_mb, "Let the process hold up to N MiB of events").default_text =
      "256, and for heap what fits";
  options.add({"--timeout", "TIME", "Give up on a runtime that is silent for this long",
               [this](const std::string& text) {
                 patience = parse_duration("--timeout", text);
                 has_timeout = true;
               },
               fmt::format("{}s", patience.count() / 1000)});
  options.flag("--exit-code", passes_exit_code, "Exit with the code of the program that was started");
}

void LiveOptions::check_target(std::string_view other_target, bool has_other_target) const {
  // With a program, a name chooses among the processes that it starts.
  const std::array given{process_id.has_value(), !name.empty() || !program.empty(), !socket.empty(),
                         has_other_target};
  const auto count = std::count(given.begin(), given.end(), true);
  if (count != 1) {
    throw UsageError(fmt::format("{}: give {}one of -p PID, --name TEXT{}{} or -- PROGRAM ARGS",
                                 count == 0 ? "the process is missing" : "there is more than one target",
                                 count == 0 ? "" : "only ", other_target.empty() ? "" : ", ", other_target));
  }
  if (passes_exit_code && program.empty()) throw UsageError("--exit-code needs -- PROGRAM ARGS");
  if (has_profile(heap_profile) && !program.empty() && delay == Milliseconds(0))
    throw UsageError("a program has no heap yet when it starts: attach with -p PID, or give --delay-seconds");
}

bool LiveOptions::has_target() const {
  return process_id || !name.empty() || !socket.empty() || !program.empty();
}

bool LiveOptions::has_profile(std::string_view profile) const {
  return std::find(profiles.begin(), profiles.end(), profile) != profiles.end();
}

record::RecordingPlan LiveOptions::plan() const {
  record::RecordingPlan plan{.patience = patience};
  for (const RecordingProfile& profile : recording_profiles()) {
    if (has_profile(profile.name)) record::add_providers(plan.session.providers, profile.providers());
  }
  for (const record::Provider& provider : providers) record::add_provider(plan.session.providers, provider);
  // A snapshot can be written faster than it is read. The runtime takes only as much of this as it needs.
  const size_t usual_mb = has_profile(heap_profile) ? record::most_buffer_mb : plan.session.buffer_mb;
  plan.session.buffer_mb = static_cast<uint32_t>(std::min<size_t>(buffer_mb.value_or(usual_mb), UINT32_MAX));
  record::start_request(plan.session);  // only for its checks
  return plan;
}

}  // namespace pvanalyze

// A service whose start-up mostly waits. Any other program's main thread may wait for good reasons.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/analysis/locks/locks_subject.h"
#include "pvanalyze/schema/clr/process_events.h"
#include "pvanalyze/schema/libraries/library_view.h"

namespace pvanalyze {
namespace {

constexpr Threshold blocked_startup_threshold{1000, 50};  // ms, and percent of the start-up

struct StartupPart final : SurveyPart {
  explicit StartupPart(Survey& survey) : locks(survey.join<LocksPart>()) {
    survey.events().on<clr::RuntimeStarted>(
        [this](const Event& event, const clr::RuntimeStarted& /*started*/) {
          if (main_thread) return;
          main_thread = event.thread_key();
          start_ms = event.time_ms;
        });
    survey.events().subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
      // The web server says nothing until it starts.
      if (type.provider != libraries::hosting_provider && type.provider != libraries::kestrel_provider)
        return std::nullopt;
      return Dispatcher::Subscription{[this](const Event& event) {
                                        if (!ready_ms && main_thread && main_thread->process == event.process)
                                          ready_ms = event.time_ms;
                                      },
                                      {Delivery::counted}};
    });
  }

  void finish(const Survey& /*survey*/) override {
    if (!main_thread) return;
    if (!ready_ms) ready_ms = when_host_ran();
    if (!ready_ms || *ready_ms - start_ms < blocked_startup_threshold.size) return;
    locks.cpu.samples.replay([this](const CpuSamples::Stretch& stretch) { add(stretch); });
  }

  // Once a host runs, its main thread waits in one place until the end.
  std::optional<double> when_host_ran() const {
    const ThreadStay* const stay = locks.stays.find(*main_thread);
    if (stay == nullptr || !locks.sites.code().can_name(main_thread->process)) return std::nullopt;
    for (const FunctionId function : locks.sites.methods(stay->origin.site)) {
      const std::string_view method = locks.sites.code().function(function).name.qualified_method();
      if (method.ends_with(".HostingAbstractionsHostExtensions.Run") ||
          method.ends_with(".WebApplication.Run"))
        return stay->since_ms;
    }
    return std::nullopt;
  }

  void add(const CpuSamples::Stretch& stretch) {
    const SampleGroup& samples = stretch.samples;
    if (samples.origin.thread.process != main_thread->process) return;
    Weight waited;
    for (size_t i = 0; i < stretch.ends_ms.size() && stretch.ends_ms[i] <= *ready_ms; ++i) {
      if (samples.is_running()) cpu_ms += stretch.cpu_ms[i];
      if (!samples.is_running() && samples.origin.thread == *main_thread)
        waited += {stretch.lengths_ms[i], 1};
    }
    if (!waited.is_zero()) waits.push_back({samples.origin, waited});
    waited_ms += waited.amount;
  }

  LocksPart& locks;
  std::optional<ThreadKey> main_thread;  // nothing unless the trace has the start of the runtime
  double start_ms = 0;
  std::optional<double> ready_ms;
  std::vector<OriginWeight> waits;  // of the main thread until then
  double waited_ms = 0;
  double cpu_ms = 0;  // of all threads until then
};

Findings find_blocked_startup(const Survey& survey) {
  const auto& part = survey.part<StartupPart>();
  if (!part.ready_ms) return {};
  const double length_ms = *part.ready_ms - part.start_ms;
  // The main thread also waits while other threads work for it.
  const double idle_ms = std::min(part.waited_ms, length_ms - part.cpu_ms);
  if (!blocked_startup_threshold.is_reached(idle_ms, percent_of(idle_ms, length_ms))) return {};
  const std::optional<FrameName> place = place_of(survey, part.waits);
  return {{fmt::format("It took {} until the service ran, and the main thread waited for {} of that{}.",
                       time_in_evidence(length_ms), time_in_evidence(part.waited_ms),
                       place ? ", mostly in " + frame_in_evidence(*place) : ""),
           {"calltree",
            fmt::format("--stack-source waiting --tid {} --to {:.0f} --hot-path",
                        static_cast<int64_t>(part.main_thread->thread), *part.ready_ms),
            NextStep::Reads::whole_trace},
           idle_ms,
           place}};
}

}  // namespace

std::vector<Rule> startup_rules() {
  return {{.code = "blockedStartup",
           .title = "A start-up that mostly waits",
           .cure = "Make those calls at the same time, give them a short timeout, or move them to a "
                   "BackgroundService.",
           .find = find_blocked_startup,
           .join = join_survey<StartupPart>}};
}

}  // namespace pvanalyze

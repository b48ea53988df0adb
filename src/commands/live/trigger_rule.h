// Waits for a trigger, lets the recording go on for a while, and has it saved. Then it waits for the next
// one. The last one stops the recording instead, and whoever made that saves it.
#pragma once

#include <optional>

#include "destination.h"
#include "pvanalyze/analysis/triggers/trigger_watch.h"
#include "pvanalyze/record/stop_rule.h"

namespace pvanalyze {

// Holds a recording until it is saved.
class Keeper {
 public:
  virtual ~Keeper() = default;

  virtual void advance(const record::RecordingProgress& /*progress*/) {}
  virtual void on_firing(const collector::TriggerFired& /*fired*/) {}
  // Whether more would push out what led to the trigger.
  virtual bool is_full() const { return false; }
  // Saves what came until then, while the recording goes on. It is asked again until it says that it has.
  virtual bool try_to_save(Ticks /*until*/) { return true; }
};

// Throws an InputError for a condition that cannot be watched in that process.
void check_conditions_for(const CollectOptions& options, const record::Target& target);

class TriggerRule final : public record::StopRule {
 public:
  TriggerRule(const CollectOptions& options, Keeper& keeper, const Destination& destination,
              const Console& console);

  void subscribe(Dispatcher& events, const TraceHeader& header) override;
  bool should_stop(const record::RecordingProgress& progress) override;
  void conclude(const Remarks& remarks) override;

  // Whether a trigger has fired for which nothing is saved yet.
  bool has_unsaved_firing() const { return firing_.has_value(); }

  // ", and waiting for gen2", to end the sentence that says what is being recorded
  std::string purpose() const;

 private:
  void fire(const Firing& firing);
  double delivered_until_ms(double now_ms);
  bool is_last(const record::RecordingProgress& progress) const;

  const CollectOptions& options_;
  Keeper& keeper_;
  const Destination& destination_;
  const Console& console_;
  Clock clock_;
  std::optional<TriggerWatch> watch_;
  std::optional<Firing> firing_;
  std::optional<Ticks> saving_until_;
  double latest_event_ms_ = 0;
  double quiet_ms_ = 0;  // for how long we have listened since then
  double last_asked_ms_ = 0;
  bool has_fired_ = false;
  bool is_done_ = false;
};

}  // namespace pvanalyze

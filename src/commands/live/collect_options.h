// The options of `collect`, and what follows from them.
#pragma once

#include "live_options.h"
#include "pvanalyze/analysis/triggers/condition.h"
#include "pvanalyze/record/ring/ring.h"
#include "pvanalyze/record/sampler/sampler_choice.h"

namespace pvanalyze {

class CollectOptions {
 public:
  LiveOptions live;
  std::string path;
  record::SamplerChoice sampler = record::SamplerChoice::automatic;
  bool is_forced = false;
  std::optional<Milliseconds> keep_time;
  std::optional<uint64_t> keep_bytes;
  size_t count = 1;  // 0 is no limit
  bool is_etw = false;
  bool is_dry_run = false;
  std::string wpr_path;

  void declare(Options& options);
  // Throws UsageError.
  void check() const;

  bool is_snapshot_alone() const;
  // A trigger may take weeks, so it implies that.
  bool keeps_latest() const { return keep_time || keep_bytes || !triggers_.empty(); }
  bool has_stopping_event() const;

  std::vector<TriggerCondition> conditions() const;
  Milliseconds time_after_trigger() const;
  record::RingLimits ring_limits() const;

  // What a program that is started should find in its environment.
  std::map<std::string, std::string> program_variables() const;

  // With the providers that the conditions need; the second has no others.
  record::RecordingPlan plan() const;
  record::RecordingPlan plan_for_conditions() const;

 private:
  void declare_keeping(Options& options);
  void keep(const std::string& text);
  void check_keeping() const;

  std::vector<TriggerCondition> triggers_;
  std::optional<Milliseconds> after_;
  std::string stopping_provider_;
  std::string stopping_event_;
  std::string stopping_filter_;
};

}  // namespace pvanalyze

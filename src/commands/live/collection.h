// Keeps a recording going, shows how far it is, and stops it when the user or a rule says so.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "attachment.h"
#include "pvanalyze/record/live_events.h"
#include "pvanalyze/record/stop_rule.h"
#include "status_area.h"

namespace pvanalyze {

using StopRules = std::vector<std::unique_ptr<record::StopRule>>;

class Collection {
 public:
  Collection(record::Recorder& recorder, std::function<record::RecordingProgress()> progress,
             Attachment& attachment, const Console& console);

  // Until the recorder has ended. If there are rules, `live` must be among its sinks.
  void run(const StopRules& rules, record::LiveEvents& live, Messages& messages);

 private:
  // False once it has ended.
  bool advance(const StopRules& rules);

  record::Recorder& recorder_;
  std::function<record::RecordingProgress()> progress_;
  Attachment& attachment_;
  StatusArea status_;
};

}  // namespace pvanalyze

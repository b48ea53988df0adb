#include "snapshot_rule.h"

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/catalog.h"

namespace pvanalyze {

SnapshotRule::SnapshotRule(const record::Target& target, record::RecordingPlan& plan, bool stops_recording)
    : target_(target), patience_(plan.patience), stops_recording_(stops_recording) {
  for (record::Provider& provider : plan.session.providers) {
    if (equals_ignoring_case(provider.name, clr::name_of(clr::Provider::runtime)))
      provider.keywords &= ~record::force_gc_keyword;
  }
}

void SnapshotRule::subscribe(Dispatcher& events, const TraceHeader& /*header*/) {
  end_.emplace(events, [this] { has_snapshot_ = true; });
}

bool SnapshotRule::should_stop(const record::RecordingProgress& /*progress*/) {
  if (is_answered_) return stops_recording_;
  try {
    // The runtime writes the whole heap before it answers.
    if (!request_) request_.emplace(target_, record::SideSession::for_heap_snapshot(), 20 * patience_);
    if (request_->advance()) return false;
  } catch (const InputError& error) {
    trouble_ = std::string(": ") + error.what();
  }
  is_answered_ = true;
  return stops_recording_;
}

void SnapshotRule::conclude(const Remarks& remarks) {
  if (!has_snapshot_)
    remarks.warn("noSnapshot", "the recording ended before the runtime had written its heap" + trouble_);
}

}  // namespace pvanalyze

#include "snapshot_rule.h"

#include <cstdlib>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/schema/clr/catalog.h"

namespace pvanalyze {
namespace {

// Before .NET 10, stopping the session that asked causes one more GC. The recording must be over by then, or
// the heap is written twice.
bool collects_again_at_stop(const record::Target& target) {
  return std::strtol(target.runtime_version.value_or("").c_str(), nullptr, 10) < 10;
}

}  // namespace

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
    if (!request_) {
      request_.emplace(target_, record::SideSession::for_heap_snapshot(), 20 * patience_);
      if (stops_recording_ && collects_again_at_stop(target_)) request_->stay_open();
    }
    if (request_->advance()) return false;
  } catch (const InputError& error) {
    trouble_ = std::string(": ") + error.what();
  }
  is_answered_ = true;
  return stops_recording_;
}

void SnapshotRule::conclude(const Remarks& remarks) {
  request_.reset();
  if (!has_snapshot_)
    remarks.warn("noSnapshot", "the recording ended before the runtime had written its heap" + trouble_);
}

}  // namespace pvanalyze

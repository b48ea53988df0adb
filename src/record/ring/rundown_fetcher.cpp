#include "pvanalyze/record/ring/rundown_fetcher.h"

#include <algorithm>

#include "pvanalyze/base/errors.h"

namespace pvanalyze::record {
namespace {

constexpr int pause_per_rundown_time = 20;
constexpr Instant::duration shortest_rundown_pause = std::chrono::seconds(1);
constexpr Instant::duration longest_rundown_pause = std::chrono::minutes(10);
constexpr Milliseconds address_check_interval{200};

}  // namespace

RundownFetcher::RundownFetcher(const Target& target, const SessionRequest& recording, Milliseconds patience,
                               LoadedCode& code)
    : target_(target), request_(SideSession::for_rundown(recording)), patience_(patience), code_(code) {}

void RundownFetcher::advance(bool may_start) {
  try {
    if (!session_ && may_start && now() >= next_) {
      next_ = now() + address_check_interval;
      // The first one also tells the runtime's version and the command line.
      const bool is_first_due = pause_ == Instant::duration() && now() - began_ >= shortest_rundown_pause;
      if (!is_first_due && !code_.has_new_addresses()) return;
      began_ = now();
      session_.emplace(target_, request_, patience_);
    }
    if (session_ && !session_->advance()) finish();
  } catch (const InputError&) {
    finish();  // The recording goes on with the names that it has, or notices by itself that the process is
               // gone.
  }
}

void RundownFetcher::finish() {
  const Instant::duration fair_pause = pause_per_rundown_time * (now() - began_);
  const std::string trace = session_ ? session_->take_trace() : "";
  session_.reset();
  const bool has_helped = code_.update(as_bytes(std::string_view(trace)));
  pause_ = std::clamp(has_helped ? fair_pause : std::max(fair_pause, 2 * pause_), shortest_rundown_pause,
                      longest_rundown_pause);
  next_ = now() + pause_;
}

}  // namespace pvanalyze::record

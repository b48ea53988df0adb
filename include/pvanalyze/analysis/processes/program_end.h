// How the recorded program ended, if `collect` saw that.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>

#include "pvanalyze/schema/collector/ending_events.h"
#include "pvanalyze/trace/analyzer.h"

namespace pvanalyze {

class ProgramEndReader : Analyzer {
 public:
  explicit ProgramEndReader(Dispatcher& events) {
    events.on<collector::ProgramEnded>(
        [this](const Event&, const collector::ProgramEnded& end) { end_ = end; }, whole_trace);
  }

  // "the program exited with code 3". Nothing if it ended well or was asked to, or if the trace does not say.
  std::optional<std::string> failure() const {
    using Cause = collector::ProgramEnded::Cause;
    if (!end_ || (end_->cause == Cause::exit && end_->code == 0)) return std::nullopt;
    if (end_->cause == Cause::exit) return fmt::format("the program exited with code {}", end_->code);
    if (end_->cause == Cause::signal) return fmt::format("the program was ended by signal {}", end_->code);
    return "the program died while it was recorded";
  }

 private:
  std::optional<collector::ProgramEnded> end_;
};

}  // namespace pvanalyze

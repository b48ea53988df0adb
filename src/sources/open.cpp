#include "pvanalyze/sources/open.h"

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "input/companions.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/sources/etl/reader.h"
#include "pvanalyze/sources/formats.h"
#include "pvanalyze/sources/input/wrapping.h"
#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze {
namespace {

[[noreturn]] void refuse_terminal_line_ends() {
  throw InputError(
      "its line ends were changed (LF to CR LF), as by a terminal or a copy in text mode; copy it again as "
      "binary, with 'kubectl cp' or 'docker cp', or with 'exec' and no -t");
}

// A fault of the wrapping makes the trace inside look wrong in any number of ways. This names the true cause.
template <class Action>
auto naming_true_cause(const input::WrappingFaults& faults, Action action) {
  try {
    return action();
  } catch (const InputError&) {
    if (faults.has_terminal_line_ends) refuse_terminal_line_ends();
    if (faults.is_corrupt)
      throw InputError("it is an archive whose compressed data is corrupt; get a new copy");
    if (faults.is_cut)
      throw InputError("it is a gzip file that is cut short before any event; get a new copy");
    throw;
  }
}

// Adds the faults of the wrapping to what a source reports.
class UnwrappedSource final : public EventSource {
 public:
  UnwrappedSource(std::unique_ptr<EventSource> source, std::shared_ptr<const input::WrappingFaults> faults)
      : source_(std::move(source)), faults_(std::move(faults)) {}

  const TraceHeader& header() const override { return source_->header(); }
  bool can_read_again() const override { return source_->can_read_again(); }
  std::optional<double> quick_duration_ms() const override { return source_->quick_duration_ms(); }

  void keep_copy() override {
    naming_true_cause(*faults_, [this] { source_->keep_copy(); });
  }

  PassReport read(Dispatcher& dispatcher, const ReadOptions& options) const override {
    PassReport report = naming_true_cause(*faults_, [&] { return source_->read(dispatcher, options); });
    Damage& damage = report.damage;
    const bool is_damaged = damage.truncated || damage.damaged_blocks > 0 || damage.undefined_events > 0;
    if (is_damaged && faults_->has_terminal_line_ends) refuse_terminal_line_ends();
    damage.corrupt_archive = is_damaged && faults_->is_corrupt;
    damage.cut_archive = damage.truncated && faults_->is_cut;
    if (!faults_->leading_text.empty()) {
      constexpr size_t most_quoted = 80;
      const std::string_view line = trim(split(trim(faults_->leading_text), '\n').front());
      dispatcher.remarks().note(
          fmt::format("passed over the text before the trace: '{}'", first_units(line, most_quoted)));
    }
    return report;
  }

 private:
  std::unique_ptr<EventSource> source_;
  std::shared_ptr<const input::WrappingFaults> faults_;
};

std::unique_ptr<EventSource> open_unwrapped(input::Input input) {
  const FileFormat& format = *format_of(input);
  return format.open(std::move(input));
}

}  // namespace

std::unique_ptr<EventSource> open_path(const std::string& path, const std::string& entry) {
  input::Input input = input::load(path);
  if (input.is_mapped() && etl::is_etl(input.whole()->bytes()))
    input.companions = input::map_companions(path);
  return open_input(std::move(input), entry);
}

std::unique_ptr<EventSource> open_input(input::Input input, const std::string& entry) {
  const auto faults = std::make_shared<input::WrappingFaults>();
  const auto open = [&] { return open_unwrapped(input::unwrap(std::move(input), entry, faults)); };
  return std::make_unique<UnwrappedSource>(naming_true_cause(*faults, open), faults);
}

bool is_trace_file(const std::string& path) {
  for (const FileFormat& format : file_formats()) {
    if (ends_with_ignoring_case(path, format.extension)) return true;
  }
  try {
    input::unwrap(input::load(path), "");
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace pvanalyze

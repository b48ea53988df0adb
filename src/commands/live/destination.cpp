#include "destination.h"

#include <filesystem>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/framework/next_command.h"

namespace pvanalyze {

Destination::Destination(const CollectOptions& options, const Console& console)
    : options_(options), console_(console), path_(options.path) {
  if (path_ == "-" && console.out_is_terminal) throw UsageError("--output - needs a pipe, not a terminal");
  if (path_ == "-" && File::standard_error().is_same_as("/dev/stdout") &&
      !File::standard_error().is_same_as("/dev/null"))
    throw UsageError("--output - would mix the trace with the messages, since standard error goes there too");
  if (!path_.empty()) prepare_file();
}

void Destination::name_after(const std::string& process_name) {
  if (!path_.empty()) return;
  path_ = default_trace_path(process_name, options_.is_etw ? ".etl" : ".nettrace");
  prepare_file();
}

std::string Destination::next_path() const {
  return options_.count == 1 ? path_ : with_suffix(path_, fmt::format(".{}", saved_count_ + 1));
}

void Destination::prepare_file() {
  using IfTaken = TraceFile::IfTaken;
  if (path_ != "-")
    file_.emplace(next_path(), console_,
                  options_.path.empty() ? IfTaken::take_another_name : IfTaken::keep_as_old);
}

std::string Destination::label() const {
  return path_ == "-" ? "standard output" : shell_quoted(file_ ? file_->path() : next_path());
}

void Destination::write(std::string_view bytes) {
  if (!file_) prepare_file();
  file_ ? file_->write(bytes) : console_.out(bytes);
  size_ += bytes.size();
}

std::string Destination::close(std::optional<double> seconds) {
  if (file_) {
    file_->close();
    last_saved_ = file_->path();
  }
  std::string line =
      fmt::format("Wrote {} ({}{}).", label(), decimal_size(static_cast<double>(std::exchange(size_, 0))),
                  seconds ? fixed(seconds, 1, " s").insert(0, ", ") : "");
  file_.reset();
  ++saved_count_;
  return line;
}

bool Destination::has_room_for(uint64_t bytes) const {
  constexpr uintmax_t most_to_spare = 1'000'000'000;
  std::error_code unknown;
  const std::filesystem::space_info disk = std::filesystem::space(
      std::filesystem::absolute(system::to_path(path_), unknown).parent_path(), unknown);
  return unknown || disk.available >= bytes + std::min(disk.capacity / 10, most_to_spare);
}

void Destination::hint(Messages& messages, std::string_view command, std::string_view options) const {
  if (last_saved_.empty()) return;
  messages.hint("to see what it holds:",
                fmt::format("pvanalyze {} {}{}", command, shell_path(last_saved_), options));
}

}  // namespace pvanalyze

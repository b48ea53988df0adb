#include "trace_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <filesystem>
#include <random>
#include <utility>

#include "attachment.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/private_file.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

// The file that a path leads to, which need not exist yet.
std::filesystem::path final_target_of(const std::string& path) {
  namespace fs = std::filesystem;
  fs::path target = system::to_path(path);
  (void)fs::status(target);  // It throws if the links form a loop.
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  return target;
}

}  // namespace

std::string with_suffix(const std::string& path, std::string_view suffix) {
  const std::string extension = system::to_utf8(system::to_path(path).extension());
  return fmt::format("{}{}{}", path.substr(0, path.size() - extension.size()), suffix, extension);
}

// The name comes from another process, and must not lead to another folder.
std::string default_trace_path(std::string process_name, std::string_view extension) {
  const auto is_unusual = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) == 0 && letter != '.';
  };
  std::replace_if(process_name.begin(), process_name.end(), is_unusual, '_');
  if (process_name.empty() || process_name.starts_with('.')) process_name = "trace";
  const std::tm time = system::local_time(std::time(nullptr)).value_or(std::tm{});
  return fmt::format("{:.100}_{}{:02}{:02}_{:02}{:02}{:02}{}", process_name, time.tm_year + 1900,
                     time.tm_mon + 1, time.tm_mday, time.tm_hour, time.tm_min, time.tm_sec, extension);
}

TraceFile::TraceFile(std::string path, const Console& console, IfTaken if_taken)
    : path_(std::move(path)), console_(console), if_taken_(if_taken) {
  naming_path([this] { check_place(); });
}

void TraceFile::check_place() {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::status(system::to_path(path_), ignored);
  if (fs::is_directory(status)) throw OutputError("it is a folder");
  if (!fs::is_character_file(status) && File::standard_error().is_same_as(path_))
    throw OutputError("the messages go there too, as standard error");
  if (fs::is_other(status) || system::names_a_stream(path_)) {
    file_.emplace(File::open_to_write(path_));
    return;
  }
  const fs::path target = final_target_of(path_);
  if (fs::exists(status) && if_taken_ == IfTaken::keep_as_old) {
    File::open_to_write(path_).close();  // Renaming would get round a read-only file's protection.
    if (fs::is_empty(target)) return;
  }
  if (target.has_parent_path() && !fs::is_directory(target.parent_path(), ignored))
    throw OutputError(fmt::format("the folder '{}' does not exist", system::to_utf8(target.parent_path())));
  const fs::path trial = target.parent_path() / fmt::format(".pvanalyze-{:08x}.tmp", std::random_device()());
  if (create_private_file(system::to_utf8(trial))) fs::remove(trial);
}

void TraceFile::begin() {
  if (if_taken_ == IfTaken::take_another_name) {
    const std::string wanted = path_;
    for (int number = 2; !create_private_file(path_); ++number)
      path_ = with_suffix(wanted, fmt::format("_{}", number));
  } else if (const std::string target = system::to_utf8(final_target_of(path_));
             !create_private_file(target)) {
    if (!std::filesystem::is_empty(system::to_path(target))) set_earlier_file_aside(target);
    if (!create_private_file(target)) make_private(target);
  }
  file_.emplace(File::open_to_write(path_));
}

void TraceFile::set_earlier_file_aside(const std::string& target) const {
  namespace fs = std::filesystem;
  const std::string old = with_suffix(target, ".old");
  std::error_code refused;  // as for a file that is mounted into a container
  fs::rename(system::to_path(target), system::to_path(old), refused);
  if (refused) {
    fs::copy_file(system::to_path(target), system::to_path(old), fs::copy_options::overwrite_existing);
    fs::resize_file(system::to_path(target), 0);
  }
  note_now(console_, fmt::format("the earlier {} is kept as {}", shell_quoted(path_), shell_quoted(old)));
}

void TraceFile::write(std::string_view bytes) {
  try {
    naming_path([&] {
      if (!file_) begin();
      file_->write(bytes);
    });
  } catch (const OutputError& error) {
    if (size_ == 0) throw;
    throw OutputError(fmt::format("{}; the {} recorded until then are kept, as a truncated trace",
                                  error.what(), decimal_size(static_cast<double>(size_))));
  }
  size_ += bytes.size();
}

void TraceFile::close() {
  if (file_) naming_path([this] { file_->close(); });
}

void TraceFile::naming_path(const std::function<void()>& action) const {
  try {
    action();
  } catch (const OutputError& error) {
    throw OutputError(fmt::format("cannot write '{}': {}", path_, error.what()));
  } catch (const std::filesystem::filesystem_error& error) {
    throw OutputError(fmt::format("cannot write '{}': {}", path_, error.code().message()));
  }
}

}  // namespace pvanalyze

#include "watch.h"

#include <filesystem>
#include <thread>

#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/listings/whole_file.h"

namespace pvanalyze {
namespace {

// A build replaces the file, so its path is polled.
struct FileStamp {
  std::filesystem::file_time_type time;
  uintmax_t size;

  bool operator==(const FileStamp&) const = default;
};

std::optional<FileStamp> stamp_of(const std::string& path) {
  std::error_code absent;
  const FileStamp stamp{std::filesystem::last_write_time(system::to_path(path), absent),
                        std::filesystem::file_size(system::to_path(path), absent)};
  return absent ? std::nullopt : std::optional(stamp);
}

// Waits until the file differs from `listed` and holds still. Nothing if the user interrupts that.
std::optional<FileStamp> wait_for_build(const std::string& path, const std::optional<FileStamp>& listed) {
  constexpr std::chrono::milliseconds time_to_hold_still(250);
  for (std::optional<FileStamp> last = listed; Interrupts::count() == 0;) {
    std::this_thread::sleep_for(time_to_hold_still);
    const std::optional<FileStamp> now = stamp_of(path);
    if (now && now != listed && now == last) return now;
    last = now;
  }
  return std::nullopt;
}

void print_at_once(Session& session, const Sections& sections, const Messages& messages) {
  TextWriter text = session.text();
  for (const Section& section : sections) print_section(text, section);
  session.out().flush();
  messages.print(session.console());
}

}  // namespace

void watch(Session& session, const std::string& path, const std::function<Sections(Messages&)>& list,
           const Essence& essence) {
  const std::string& output = session.settings().output;
  if (session.format() != Format::text || (!output.empty() && output != "-"))
    throw UsageError("--watch prints text as builds happen, and takes no --format or --output");
  const Interrupts interrupts;
  std::optional<FileStamp> stamp = stamp_of(path);
  Messages messages;
  Sections listed = list(messages);
  if (!is_regular_file(path)) throw UsageError("--watch needs a file, and cannot follow a pipe");
  messages.say(fmt::format("Watching {} for builds. Ctrl+C stops.", path));
  print_at_once(session, listed, messages);

  while ((stamp = wait_for_build(path, stamp))) {
    messages = {};
    Sections changes;
    try {
      Sections rebuilt = list(messages);
      changes = changed_sections(listed, rebuilt, essence);
      listed = std::move(rebuilt);
      session.text().line("Rebuilt: {}.", changes.empty() ? "no change" : counted(changes.size(), "change"));
      session.text().blank();
    } catch (const InputError& error) {
      if (Interrupts::count() == 0) messages.error(error.what());
    }
    print_at_once(session, changes, messages);
  }
}

}  // namespace pvanalyze

#include "pvanalyze/record/wpr/session.h"

#include <fmt/format.h>

#include <charconv>
#include <random>
#include <thread>
#include <utility>

#include "pvanalyze/base/child_process.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/base/process_facts.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/windows_facts.h"
#include "pvanalyze/schema/clr/code_events.h"
#include "pvanalyze/schema/kernel/thread_events.h"
#include "pvanalyze/sources/open.h"
#include "pvanalyze/trace/dispatcher.h"

namespace pvanalyze::record::wpr {
namespace {

constexpr uint32_t not_allowed_to_profile = 0xC5585011;

std::string path_in(const std::string& folder, const char* name) {
  return system::to_utf8(system::to_path(folder) / name);
}

void read_in_pieces(const std::string& path, const pvanalyze::Sink& sink) {
  const File file = File::open_to_read(path);
  std::vector<uint8_t> buffer(size_t{1} << 20);
  while (const size_t size = file.read(buffer)) sink(as_chars(Bytes(buffer).first(size)));
}

// wpr prints its code too, which serves where the exit code has lost bits on its way.
uint32_t failure_code(int exit_code, std::string_view output) {
  constexpr std::string_view label = "Error code: 0x";
  auto code = static_cast<uint32_t>(exit_code);
  if (const size_t at = output.find(label); at != std::string_view::npos && code <= UINT8_MAX)
    std::from_chars(output.data() + at + label.size(), output.data() + output.size(), code, 16);
  return code;
}

Contents contents_of(const std::string& path) {
  Contents contents;
  Dispatcher events;
  const auto note = [&](bool& has_it) {
    has_it = true;
    if (contents.has_samples && contents.has_method_names) events.stop();
  };
  events.on<kernel::Sample>([&](const Event&, const kernel::Sample&) { note(contents.has_samples); });
  events.on<clr::MethodLoaded>([&](const Event&, const auto&) { note(contents.has_method_names); });
  events.on<clr::MethodListed>([&](const Event&, const auto&) { note(contents.has_method_names); });
  try {
    open_path(path, "")->read(events, {.threads = system::core_count()});
  } catch (const InputError&) {
    return {};  // The file is kept all the same, for other tools.
  }
  return contents;
}

}  // namespace

Program Program::of_windows() {
  constexpr uint32_t first_build_that_skips_pdbs = 18955;
  const std::optional<system::WindowsFacts> windows = system::windows_facts();
  if (!windows) return {R"(C:\Windows\System32\wpr.exe)"};
  return {windows->system_folder + "\\wpr.exe", windows->build >= first_build_that_skips_pdbs};
}

CommandLines::CommandLines(const Program& program, const Plan& plan, const std::string& folder)
    : profile_path(path_in(folder, "pvanalyze.wprp")),
      trace_path(path_in(folder, "pvanalyze.etl")),
      start{program.path, "-start", fmt::format("{}!{}", profile_path, profile_name)},
      stop{program.path, "-stop", trace_path},
      cancel{program.path, "-cancel"} {
  if (!plan.ring_bytes) start.insert(start.end(), {"-filemode", "-recordtempto", folder});
  if (program.can_skip_pdbs) stop.emplace_back("-skipPdbGen");
  // wpr takes the name only in the last place.
  const std::string name =
      fmt::format("pvanalyze_{}_{:08x}", system::own_process_id(), std::random_device()());
  for (std::vector<std::string>* const words : {&start, &stop, &cancel})
    words->insert(words->end(), {"-instancename", name});
}

Session::Session(const Program& program, const Plan& plan) : lines_(program, plan, folder_.path()) {
  if (const std::optional<system::WindowsFacts> windows = system::windows_facts();
      windows && !windows->is_administrator)
    throw InputError(explain_failure(not_allowed_to_profile));
  OutputFile profile(lines_.profile_path);
  profile.write(profile_xml(plan));
  profile.commit();
  is_recording_ = true;  // A start that fails may have got halfway.
  try {
    run(lines_.start);
  } catch (const InputError&) {
    cancel();
    throw;
  }
}

Session::~Session() {
  cancel();
}

Contents Session::stop_and_save(const pvanalyze::Sink& sink) {
  run(lines_.stop);
  is_recording_ = false;
  try {
    read_in_pieces(lines_.trace_path, sink);
  } catch (const InputError& error) {
    throw InputError(fmt::format("wpr saved no trace that can be read: {}", error.what()));
  }
  return contents_of(lines_.trace_path);
}

void Session::cancel() {
  try {
    if (std::exchange(is_recording_, false)) run(lines_.cancel);
  } catch (...) {
    return;  // Nothing was recording; or else the user has the line that cancels it.
  }
}

void Session::run(const std::vector<std::string>& words) const {
  const std::string output_path = path_in(folder_.path(), "output.txt");
  std::optional<ChildProcess> wpr;
  try {
    wpr.emplace(
        ProgramStart{.words = words, .streams = ProgramStart::Streams::file, .output_path = output_path});
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot start '{}': {}", words.front(), error.what()));
  }
  for (const int earlier_interrupts = Interrupts::count(); !wpr->end();) {
    if (Interrupts::is_repeated() && Interrupts::count() > earlier_interrupts) {
      wpr->kill();
      throw InputError(fmt::format("wpr {} was not given the time to finish", words[1]));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (wpr->end()->code == 0) return;

  std::string output;
  read_in_pieces(output_path, [&output](std::string_view piece) { output += piece; });
  std::vector<std::string> lines;
  for (const std::string_view line : split(output, '\n')) {
    if (!trim(line).empty()) lines.emplace_back(trim(line));
  }
  throw InputError(
      fmt::format("wpr {} failed: {}", words[1], explain_failure(failure_code(wpr->end()->code, output))),
      lines);
}

std::string explain_failure(uint32_t code) {
  switch (code) {
    case not_allowed_to_profile: return "recording with --etw needs a terminal that runs as administrator";
    case 0xC5583001:
      return "a recording of this name is running already; try again, which takes another name";
    case 0xC5583014:
      return "another tool is recording with the kernel; 'logman query -ets' lists the recordings";
    case 0xC5583000: return "the recording no longer runs; another tool may have stopped it";
    case 0x800705AA: return "Windows has too few resources left for the buffers; give a smaller --keep";
    case 0x80070008: return "there is too little memory for the buffers; give a smaller --keep";
    case 0x80010106:
      return "this wpr has a known fault in saving; restart Windows, or name the newer wpr.exe of the "
             "Windows ADK with --wpr";
    default: return fmt::format("its code is {:#x}", code);
  }
}

}  // namespace pvanalyze::record::wpr

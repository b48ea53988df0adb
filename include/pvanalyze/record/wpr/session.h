// One recording of the whole machine, made by running wpr.exe. Such a recording outlives the program that
// started it, so it has a name that no other has, and is cancelled unless it was saved. No call here is
// particular to Windows: the tests run it against a stand-in.
#pragma once

#include <string>
#include <vector>

#include "pvanalyze/base/output.h"
#include "pvanalyze/base/temporary_folder.h"
#include "pvanalyze/record/wpr/profile.h"

namespace pvanalyze::record::wpr {

struct Program {
  std::string path;
  bool can_skip_pdbs = true;

  // The one that comes with Windows.
  static Program of_windows();
};

struct CommandLines {
  CommandLines(const Program& program, const Plan& plan, const std::string& folder);

  std::string profile_path;
  std::string trace_path;
  std::vector<std::string> start;
  std::vector<std::string> stop;
  std::vector<std::string> cancel;
};

// What a saved trace turned out to hold.
struct Contents {
  bool has_samples = false;
  bool has_method_names = false;
};

// Failures throw an InputError that names the cure, followed by wpr's own words.
class Session {
 public:
  Session(const Program& program, const Plan& plan);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const CommandLines& command_lines() const { return lines_; }

  // Merging can take minutes, and only a repeated interrupt ends that.
  Contents stop_and_save(const pvanalyze::Sink& sink);

 private:
  void run(const std::vector<std::string>& words) const;
  void cancel();

  TemporaryFolder folder_;
  CommandLines lines_;
  bool is_recording_ = false;
};

// For wpr's exit code.
std::string explain_failure(uint32_t code);

}  // namespace pvanalyze::record::wpr

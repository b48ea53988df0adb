// Where the traces of one run of `collect` go, one after another: to files, or to standard output.
#pragma once

#include <optional>
#include <string>

#include "collect_options.h"
#include "pvanalyze/commands/framework/messages.h"
#include "trace_file.h"

namespace pvanalyze {

class Destination {
 public:
  // Throws if the path that was given cannot be written.
  Destination(const CollectOptions& options, const Console& console);

  // Settles the name, if none was given.
  void name_after(const std::string& process_name);

  // Of the next trace, or of the one that is being written.
  std::string label() const;
  uint64_t size() const { return size_; }
  void write(std::string_view bytes);

  // Ends that trace, and returns the line that says so.
  std::string close(std::optional<double> seconds);

  size_t saved_count() const { return saved_count_; }
  // Whether a trace of that size would leave the disk room to spare.
  bool has_room_for(uint64_t bytes) const;
  // Suggests the command for the last trace, if that is a file.
  void hint(Messages& messages, std::string_view command, std::string_view options = {}) const;

 private:
  std::string next_path() const;
  void prepare_file();

  const CollectOptions& options_;
  const Console& console_;
  std::string path_;
  std::optional<TraceFile> file_;
  uint64_t size_ = 0;
  size_t saved_count_ = 0;
  std::string last_saved_;
};

}  // namespace pvanalyze

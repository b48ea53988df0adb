// One run of one command: its traces, where its result goes, and what else it has to say. The promises that
// hold for every command are kept here, so a command need not think of them.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "pvanalyze/commands/framework/outcome.h"
#include "pvanalyze/commands/framework/trace.h"
#include "pvanalyze/report/json_writer.h"
#include "pvanalyze/report/result_document.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {

class Session {
 public:
  Session(Settings settings, const Console& console, Messages& messages);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  // For the command line.

  void set_opener(Opener open) { open_ = std::move(open); }
  void open_traces();

  // Explains an empty result. Output to a file appears only now.
  void finish(const Outcome& outcome);

  // For commands.

  const Settings& settings() const { return settings_; }
  const Window& window() const { return settings_.window; }
  Format format() const { return settings_.format; }
  Trace& trace(size_t operand = 0) { return traces_.at(operand); }
  Messages& messages() { return messages_; }
  const Console& console() const { return console_; }

  // Opens a trace that an option names, as if it were one more operand. Call it before any pass.
  Trace& open_trace(const std::string& path);

  // Those of all traces, for the `warnings` that end a result.
  Json warnings_json() const;

  // For an option that has something to say once the result is built. `remark` must own what it uses, since
  // the command's analyzers are gone by then.
  void remark_at_end(std::function<void(Messages&)> remark) { last_remarks_.push_back(std::move(remark)); }

  // Makes those remarks now. `explain` and `finish` do it otherwise.
  void conclude();

  // Gives the hints on an empty result now, for a page that is to show them. `finish` does it otherwise.
  void explain(const Outcome& outcome);

  // Makes this the table that CSV prints, unless `--table` names one.
  void prefer_table(const std::string& name);

  // Sends the result to a file, or with "-" to standard output. `--output` has already been applied.
  void send_to(const std::string& path);

  // For a result that comes over a long time: its file appears now, and stays if the command fails.
  void publish_output() {
    if (file_) file_->publish();
  }

  Output& out() { return out_; }
  TextWriter text();
  JsonWriter json();

  // Prints JSON, or for `--format csv` one of its tables.
  void print(const ResultDocument& result);
  void print(Json document) { print(ResultDocument(std::move(document))); }

  // A result that is an array. As JSON, only one item is held at a time.
  template <class Items, class Convert>
  void print_array(const Items& items, Convert to_json, const TableHeaders& headers = {}) {
    if (format() == Format::csv) return print(ResultDocument(array_of(items, to_json), headers));
    JsonWriter writer = json();
    writer.begin_array();
    for (const auto& item : items) writer.document(to_json(item));
    writer.end();
  }

 private:
  void write(std::string_view text);

  Settings settings_;
  const Console& console_;
  Messages& messages_;
  Progress progress_;
  Opener open_;
  std::deque<Trace> traces_;
  std::optional<OutputFile> file_;
  Output out_;
  std::vector<std::function<void(Messages&)>> last_remarks_;
  bool pipe_was_closed_ = false;
  bool has_explained_ = false;
};

}  // namespace pvanalyze

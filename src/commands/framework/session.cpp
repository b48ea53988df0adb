#include "pvanalyze/commands/framework/session.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/report/rows.h"

namespace pvanalyze {
namespace {

// Links and other spellings of a path count too.
bool is_same_file(const std::string& input, const std::string& output) {
  if (input == "-") return File::standard_input().is_same_as(output);
  std::error_code absent;
  return std::filesystem::equivalent(system::to_path(input), system::to_path(output), absent);
}

void refuse_to_overwrite(const std::string& input, const std::string& output) {
  if (is_same_file(input, output))
    throw UsageError(fmt::format("--output '{}' is the input, which is never overwritten", output));
}

void refuse_standard_input_twice(const std::vector<std::string>& paths) {
  if (std::count(paths.begin(), paths.end(), "-") > 1)
    throw UsageError("only one trace can come from standard input");
}

}  // namespace

Session::Session(Settings settings, const Console& console, Messages& messages)
    : settings_(std::move(settings)),
      console_(console),
      messages_(messages),
      progress_(console),
      out_([this](std::string_view text) { write(text); }, settings_.secrets) {
  if (settings_.secrets == Secrets::shown) messages_.show_secrets();
  const FormatInfo& format = info_of(settings_.format);
  if (!format.unfit_for_terminal.empty() && settings_.output.empty() && console_.out_is_terminal) {
    throw UsageError(fmt::format("--format {} writes {}; give --output FILE, or redirect it", format.name,
                                 format.unfit_for_terminal));
  }
  if (!settings_.table.empty() && settings_.format != Format::csv)
    throw UsageError("--table needs --format csv");
  if (settings_.compact && !format.is_json) throw UsageError("--compact needs --format json");
  if (!settings_.output.empty()) send_to(settings_.output);
}

void Session::open_traces() {
  refuse_standard_input_twice(settings_.operands);
  for (const std::string& path : settings_.operands)
    traces_.emplace_back(path, open_, settings_, messages_, progress_, out_);
}

Trace& Session::open_trace(const std::string& path) {
  settings_.operands.push_back(path);
  refuse_standard_input_twice(settings_.operands);
  if (file_) refuse_to_overwrite(path, settings_.output);
  return traces_.emplace_back(path, open_, settings_, messages_, progress_, out_);
}

Json Session::warnings_json() const {
  Json warnings = Json::array();
  for (const Trace& trace : traces_) {
    for (const Warning& warning : trace.warnings()) warnings.push_back(warning_json(warning));
  }
  return warnings;
}

void Session::conclude() {
  for (const auto& remark : std::exchange(last_remarks_, {})) remark(messages_);
}

void Session::explain(const Outcome& outcome) {
  conclude();
  if (outcome.empty_topics.empty() || std::exchange(has_explained_, true)) return;
  for (const size_t operand : outcome.empty_traces)
    trace(operand).explain_empty(outcome.empty_topics, outcome.is_filtered);
}

void Session::prefer_table(const std::string& name) {
  if (settings_.table.empty()) settings_.table = name;
}

void Session::finish(const Outcome& outcome) {
  explain(outcome);
  out_.flush();
  if (file_) file_->commit();
  if (settings_.strict && messages_.has_warnings()) messages_.fail_gate("--strict allows no warning");
  if (pipe_was_closed_) messages_.keep_only_faults();
}

void Session::send_to(const std::string& path) {
  if (path == "-") return;
  for (const std::string& input : settings_.operands) refuse_to_overwrite(input, path);
  file_.emplace(path);
}

TextWriter Session::text() {
  TextStyle style;
  style.wide = settings_.wide;
  if (!file_ && console_.out_is_terminal) {
    style.width = console_.width.value_or(style.width);
    style.colour = console_.colour;
  }
  return {out_, style};
}

JsonWriter Session::json() {
  return JsonWriter(out_, settings_.compact ? JsonStyle::compact : JsonStyle::indented);
}

void Session::print(const ResultDocument& result) {
  if (format() != Format::csv) {
    const Json& document = result.document();
    if (!document.is_object() || document.contains("warnings") || traces_.empty())
      return json().document(document);
    JsonWriter writer = json();
    writer.begin_object();
    writer.members(document);
    writer.key("warnings").document(warnings_json());
    return writer.end();
  }
  const std::string& main_table = settings_.tables.front();
  const std::string& table = settings_.table.empty() ? main_table : settings_.table;
  result.write_csv(out_, table, table == main_table);
}

void Session::write(std::string_view text) {
  if (file_) return file_->write(text);
  if (console_.out_is_terminal) progress_.erase();
  if (pipe_was_closed_) return;
  try {
    console_.out(text);
  } catch (const ClosedPipe&) {
    if (traces_.empty()) throw;
    // Nobody reads the result any more, but its warnings and gates still set the exit code, so the command
    // goes on. Only --strict needs the rest of the pass.
    pipe_was_closed_ = true;
    for (Trace& trace : traces_) {
      if (!settings_.strict) trace.stop_main_pass();
    }
  }
}

}  // namespace pvanalyze

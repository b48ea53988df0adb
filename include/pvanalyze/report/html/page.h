// A standalone web page: its styles, scripts and data are all inside it, and it may load nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/analysis/survey/figures.h"
#include "pvanalyze/base/output.h"
#include "pvanalyze/profile/profile.h"

namespace pvanalyze {

enum class Notice : uint8_t { warning, options, hint, note };

// Writes as it is called. Every text is escaped.
class HtmlPage {
 public:
  // `scope` is what the page covers, as in "28% of the window".
  HtmlPage(Output& out, std::string_view title, std::string_view subtitle, std::string_view scope);

  // Something to know before reading the page. Either text may be empty.
  void notice(Notice kind, std::string_view text, std::string_view command);

  void section(std::string_view title);
  void paragraph(std::string_view text);
  void tiles(const std::vector<Fact>& facts);
  void list(const std::vector<Fact>& facts);

  // The fact's detail is shown as a command.
  void callout(const Fact& fact);

  // The reader can sort it by any column.
  void table(const FigureTable& table);

  // Every chart after this call shows the moment as a line with this label.
  void mark_moment(std::string_view label, double time_ms);

  void chart(const Chart& whole_chart);

  // If filters have left stacks out, `unfiltered_amount` is the total with them.
  void flame_graph(const Profile& profile, std::optional<double> unfiltered_amount = {});

  void finish();

 private:
  struct Moment {
    std::string label;
    double time_ms;
  };

  std::string html(std::string_view text) const;
  std::string html_prose(std::string_view text) const;
  std::string html_command(std::string_view command) const;

  Output& out_;
  std::string scope_;
  std::optional<Moment> moment_;
};

}  // namespace pvanalyze

#include "pvanalyze/report/html/page.h"

#include <algorithm>
#include <array>
#include <utility>

#include "pvanalyze/profile/call_tree.h"
#include "pvanalyze/report/html/chart_thinning.h"
#include "pvanalyze/report/html/long_times.h"
#include "pvanalyze/report/json.h"
#include "pvanalyze/report/json_writer.h"
#include "pvanalyze/report/text_writer.h"

namespace pvanalyze {
namespace {

constexpr std::string_view page_style =
#include "embedded/page.css.inc"
    ;

constexpr std::array<std::string_view, 9> page_scripts = {
#include "embedded/common.js.inc"
    ,
#include "embedded/table.js.inc"
    ,
#include "embedded/time_range.js.inc"
    ,
#include "embedded/chart_plot.js.inc"
    ,
#include "embedded/chart.js.inc"
    ,
#include "embedded/flame_tree.js.inc"
    ,
#include "embedded/flame_colours.js.inc"
    ,
#include "embedded/flame_text.js.inc"
    ,
#include "embedded/flame_view.js.inc"
};

// The graph draws the first label that fits.
Json flame_frame_json(const Frame& frame) {
  std::vector<std::string> labels;
  for (size_t form = 0; form <= index_of(NameForm::bare); ++form)
    labels.push_back(frame.name.display(static_cast<NameForm>(form)) + frame.name.line_suffix());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  return {{"name", printable(frame.name.full() + frame.name.line_suffix())},
          {"labels", array_of(labels, printable)},
          {"group", printable(frame.group)},
          {"isApp", frame.is_application}};
}

// The scripts find each such element by its class, and draw into it.
template <class Writer>
void write_widget(Output& out, std::string_view kind, Writer write_members) {
  out.print(R"(<div class="{}"><script type="application/json">)", kind);
  JsonWriter json(out, JsonStyle::in_html);
  json.begin_object();
  write_members(json);
  json.end();
  out.write("</script></div>\n");
}

}  // namespace

std::string HtmlPage::html(std::string_view text) const {
  std::string escaped;
  for (const char letter : printable(out_.masked(text))) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

// Messages quote a command as `info`. The backtick of a name such as List`1 follows a letter, and stays.
std::string HtmlPage::html_prose(std::string_view text) const {
  std::string prose = html(with_long_times_readable(text));
  for (size_t open = prose.find('`'); open != std::string::npos; open = prose.find('`', open + 1)) {
    const size_t close = prose.find('`', open + 1);
    const bool opens_a_word = open == 0 || prose[open - 1] == ' ' || prose[open - 1] == '(';
    if (!opens_a_word || close == std::string::npos) continue;
    prose.replace(close, 1, "</code>").replace(open, 1, "<code>");
  }
  return prose;
}

std::string HtmlPage::html_command(std::string_view command) const {
  return fmt::format(R"(<code class="command">{}</code>)", html(command));
}

HtmlPage::HtmlPage(Output& out, std::string_view title, std::string_view subtitle, std::string_view scope)
    : out_(out), scope_(scope) {
  out_.print(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{0} - pvanalyze</title>
<style>
{2}</style>
</head>
<body>
<header><h1>{0}</h1><p>{1}</p></header>
<noscript><p>The graphs need JavaScript.</p></noscript>
)",
             html(title), html_prose(subtitle), page_style);
}

void HtmlPage::notice(Notice kind, std::string_view text, std::string_view command) {
  // The class and the opening words of each kind.
  constexpr auto looks = std::to_array<std::pair<std::string_view, std::string_view>>({
      {R"(class="notice warning" role="alert")", "&#9888; Warning: this page may be wrong or incomplete."},
      {R"(class="notice options")", "This page was made with"},
      {R"(class="notice hint")", "Hint:"},
      {R"(class="notice note")", "Note:"},
  });
  const auto& [attributes, opening] = looks.at(index_of(kind));
  out_.print("<div {}><p><strong>{}</strong> {}", attributes, opening, html_prose(text));
  if (!command.empty()) out_.print("{}{}", text.empty() ? "" : "<br>", html_command(command));
  out_.write("</p></div>\n");
}

void HtmlPage::section(std::string_view title) {
  out_.print("<h2>{}</h2>\n", html(title));
}

void HtmlPage::paragraph(std::string_view text) {
  out_.print("<p>{}</p>\n", html_prose(text));
}

void HtmlPage::tiles(const std::vector<Fact>& facts) {
  out_.write("<div class=\"tiles\">\n");
  for (const Fact& fact : facts) {
    out_.print("<div><span>{}</span><b>{}</b><small>{}</small></div>\n", html(fact.label),
               html_prose(fact.value), html_prose(fact.detail));
  }
  out_.write("</div>\n");
}

void HtmlPage::list(const std::vector<Fact>& facts) {
  out_.write("<dl>\n");
  for (const Fact& fact : facts) out_.print("<dt>{}</dt><dd>{}</dd>\n", html(fact.label), html(fact.value));
  out_.write("</dl>\n");
}

void HtmlPage::callout(const Fact& fact) {
  out_.print("<div class=\"callout\"><h3>{}</h3><p>{}</p>", html(fact.label), html_prose(fact.value));
  if (!fact.detail.empty()) out_.write(html_command(fact.detail));
  out_.write("</div>\n");
}

void HtmlPage::table(const FigureTable& table) {
  constexpr std::string_view of_numbers = R"( class="number")";
  out_.write(R"(<div class="table"><table><thead><tr>)");
  for (size_t column = 0; column < table.headings.size(); ++column) {
    out_.print("<th{}{}><button>{}</button></th>", column > 0 ? of_numbers : "",
               column == table.sorted_column ? R"( aria-sort="descending")" : "",
               html(table.headings[column]));
  }
  out_.write("</tr></thead><tbody>\n");
  for (const FigureTable::Row& row : table.rows) {
    out_.print("<tr><td>{}</td>", html(row.name));
    for (const FigureTable::Figure& figure : row.figures) {
      out_.print("<td{}{}>{}</td>", of_numbers,
                 figure.value ? fmt::format(R"( data-order="{:.3f}")", *figure.value) : "",
                 html_prose(figure.text));
    }
    out_.write("</tr>\n");
  }
  out_.write("</tbody></table></div>\n");
}

void HtmlPage::mark_moment(std::string_view label, double time_ms) {
  moment_ = {printable(label), time_ms};
}

void HtmlPage::chart(const Chart& whole_chart) {
  const Chart chart = thinned_chart(whole_chart);
  constexpr std::array kind_names = {"areas", "spikes", "steps"};
  const auto numbers = [](const auto& values) {
    return array_of(values, [](std::optional<double> value) { return rounded(value, 3); });
  };
  const auto series_json = [&numbers](const Chart::Series& series) {
    constexpr std::array tone_names = {"good", "bad", "idle"};
    return Json{{"name", series.name},
                {"tone", series.tone ? Json(tone_names.at(index_of(*series.tone))) : Json()},
                {"values", numbers(series.values)}};
  };
  write_widget(out_, "chart", [&](JsonWriter& json) {
    json.members(
        {{"title", chart.title},
         {"kind", kind_names.at(index_of(chart.kind))},
         {"unit", chart.unit},
         {"from", chart.from_ms},
         {"to", chart.to_ms},
         {"caption", printable(chart.caption)},
         {"mark", chart.mark ? Json{{"label", chart.mark->label}, {"value", chart.mark->value}} : Json()},
         {"moment", moment_ ? Json{{"label", moment_->label}, {"time", moment_->time_ms}} : Json()},
         {"times", numbers(chart.times_ms)},
         {"series", array_of(chart.series, series_json)}});
  });
}

// The nodes are one flat list, parents before their children: frame, depth and own weight of each.
void HtmlPage::flame_graph(const Profile& profile, std::optional<double> unfiltered_amount) {
  constexpr double rounding_error = 1e-9;
  const bool is_part = unfiltered_amount > profile.total().amount * (1 + rounding_error);
  write_widget(out_, "flame", [&](JsonWriter& json) {
    json.key("scope").text(is_part ? "this graph" : scope_);
    json.key("whole").document(is_part ? Json{{"scope", scope_}, {"amount", *unfiltered_amount}} : Json());
    json.key("unit").text(name_of(profile.unit()));
    json.key("frames").begin_array();
    for (size_t index = 0; index < profile.frame_count(); ++index)
      json.document(flame_frame_json(profile.frame(static_cast<FrameId>(index))));
    json.end();
    json.key("nodes").begin_array();
    const auto write_node = [&json](const CallTree::Node& node, size_t depth) {
      json.number(index_of(node.frame));
      json.number(depth);
      json.number(round_to(node.exclusive.amount, 3));
    };
    CallTree(profile).walk(write_node, [](const CallTree::Node& /*node*/) {});
    json.end();
  });
}

void HtmlPage::finish() {
  out_.write("<footer>Made by pvanalyze " PVANALYZE_VERSION "</footer>\n<script>\n");
  for (const std::string_view script : page_scripts) out_.write(script);
  out_.write("</script>\n</body>\n</html>\n");
}

}  // namespace pvanalyze

#include <algorithm>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/stack_query.h"
#include "pvanalyze/profile/flat_views.h"
#include "pvanalyze/profile/plumbing.h"
#include "pvanalyze/profile/tree_lines.h"
#include "pvanalyze/report/name_column.h"
#include "pvanalyze/report/table.h"
#include "tree_csv.h"

namespace pvanalyze {
namespace {

std::string mark_text(HotMark mark) {
  if (mark == HotMark::none) return "";
  return mark == HotMark::end ? "🎯 " : "🔥 ";
}

// Trees can be deep and large, so they are streamed, without recursion.
void write_nodes(JsonWriter& json, const Stacks& stacks, const TreeLines& lines) {
  std::vector<const TreeLine*> unfinished;
  const auto finish_down_to = [&](size_t depth) {
    for (; unfinished.size() > depth; unfinished.pop_back()) {
      if (unfinished.back()->is_open) json.end();
      json.members(weight_keys(stacks, unfinished.back()->exclusive, unfinished.back()->inclusive));
      json.key("displayName").text(unfinished.back()->name->display());
      if (unfinished.back()->name->line()) json.members(line_keys(*unfinished.back()->name));
      json.end();
    }
  };
  for (const TreeLine& line : lines) {
    finish_down_to(line.depth);
    unfinished.push_back(&line);
    json.begin_object();
    json.key("name").text(line.name->full());
    if (stacks.is_time())
      json.members({{"inclusiveMs", amount_json(stacks, line.inclusive)},
                    {"exclusiveMs", amount_json(stacks, line.exclusive)}});
    json.key("inclusivePercent").number(round_to(stacks.percent(line.inclusive), 2));
    json.key("exclusivePercent").number(round_to(stacks.percent(line.exclusive), 2));
    json.key("childCount").number(line.child_count);
    json.key("children");
    line.is_open ? json.begin_array() : json.null();
  }
  finish_down_to(0);
}

void write_node_list(JsonWriter& json, std::string_view key, const Stacks& stacks, const TreeLines& lines) {
  json.key(key).begin_array();
  write_nodes(json, stacks, lines);
  json.end();
}

// The levels that can be indented while each name keeps room for its type and method.
size_t indented_levels(const TreeLines& lines, size_t room) {
  constexpr size_t fewest_levels = 2;  // room for a level's number
  size_t levels = std::max(room / 4, fewest_levels);
  for (const TreeLine& line : lines) {
    const size_t needed =
        utf16_length(mark_text(line.mark) + line.name->display(NameForm::without_parameters));
    const bool can_fit = needed + 2 * fewest_levels <= room;
    if (can_fit && 2 * line.depth + needed > room) levels = std::min(levels, (room - needed) / 2);
  }
  return levels;
}

// Deeper than that, a line has its level's number in place of more spaces.
std::string indent_text(size_t depth, size_t levels) {
  if (depth <= levels) return fmt::format("{:{}}", "", 2 * depth);
  return fmt::format("{:>{}}", fmt::format("{}| ", depth + 1), 2 * levels);
}

// A name that is too long for any indent loses whole outer parts, which in a tree the lines above show.
std::string without_cut_part(const std::string& name) {
  const size_t dot = name.starts_with("...") ? name.find('.', 3) : std::string::npos;
  const bool is_within_name = dot < name.find_first_of("(<> ");
  return is_within_name ? name.substr(dot + 1) : name;
}

void print_lines(TextWriter& text, const Stacks& stacks, const TreeLines& lines) {
  const Unit unit = stacks.profile.unit();
  Table table(
      text,
      {{"Inc %", 7}, {"Exc %", 7}, {fmt::format("Inc ({})", name_of(unit)), 11}, {"Name", 0, Align::left}});
  const size_t levels =
      text.is_wide() ? SIZE_MAX : indented_levels(lines, text.room_after(table.column_start(3)));
  const auto lead_of = [levels](const TreeLine& line) {
    return indent_text(line.depth, levels) + mark_text(line.mark);
  };
  std::vector<NameCell> cells;
  for (const TreeLine& line : lines)
    cells.push_back({line.name, text.room_after(table.column_start(3) + utf16_length(lead_of(line)))});
  const std::vector<std::string> names = fit_names(text, cells);
  for (size_t i = 0; i < lines.size(); ++i) {
    const TreeLine& line = lines[i];
    table.row({fixed(stacks.percent(line.inclusive), 1, "%"), fixed(stacks.percent(line.exclusive), 1, "%"),
               stacks.is_time() ? fixed(line.inclusive.amount, 1) : amount_text(line.inclusive.amount, unit),
               lead_of(line) + without_cut_part(names[i])});
  }
}

void show_tree(Session& session, const Stacks& stacks, std::string_view title, const TreeLines& lines) {
  if (session.format() == Format::csv) return write_tree_csv(session.out(), stacks, lines);
  const Weight& total = stacks.profile.total();
  if (session.format() == Format::json) {
    JsonWriter json = session.json();
    json.begin_object();
    if (stacks.is_time()) json.key("totalMetricMs").document(amount_json(stacks, total));
    json.key("totalSamples").number(total.samples);
    write_node_list(json, "nodes", stacks, lines);
    json.members(result_keys(stacks));
    json.key("warnings").document(session.warnings_json());
    return json.end();
  }
  if (total.samples == 0) return;
  TextWriter text = session.text();
  text.heading(title);
  text.line("Total: {} ({})", amount_text(total.amount, stacks.profile.unit()),
            counted(total.samples, "sample"));
  text.blank();
  print_lines(text, stacks, lines);
  print_waiting(text, stacks);
}

// The frame of exactly that name, or else the heaviest that has the text in its name.
std::optional<FrameTotals> find_focus(const Profile& profile, const std::string& wanted, Messages& messages) {
  std::vector<FrameTotals> matches = top_frames(profile, Ranking::inclusive);
  std::erase_if(matches, [&](const FrameTotals& row) {
    return !profile.frame(row.frame).name.matches(
        [&](std::string_view form) { return contains_ignoring_case(form, wanted); });
  });
  for (const FrameTotals& match : matches) {
    if (profile.name(match.frame) == wanted) return match;
  }
  // A name that was copied whole from a table goes before those that only contain it.
  std::stable_partition(matches.begin(), matches.end(), [&](const FrameTotals& row) {
    return profile.frame(row.frame).name.display() == wanted;
  });
  if (matches.empty()) {
    if (profile.total().samples > 0)
      messages.hint(fmt::format("no frame matches '{}'; `cpustacks --top 0` lists them all", wanted));
    return std::nullopt;
  }
  constexpr size_t most_listed = 10;
  if (matches.size() > 1)
    messages.hint(
        fmt::format("'{}' matches {} frames; the heaviest is shown. The others:", wanted, matches.size()));
  for (size_t i = 1; i < std::min(matches.size(), most_listed + 1); ++i)
    messages.say("  " + profile.name(matches[i].frame));
  if (matches.size() > most_listed + 1)
    messages.say(fmt::format("  and {} more", matches.size() - most_listed - 1));
  return matches.front();
}

void print_neighbours(TextWriter& text, const Stacks& stacks, std::string_view title, TreeLines lines) {
  constexpr size_t most_shown = 20;
  const size_t count = lines.size();
  if (!text.is_wide()) lines.resize(std::min(count, most_shown));
  text.blank();
  text.line("{}:{}", title, count == 0 ? " none" : "");
  if (count > 0) print_lines(text, stacks, lines);
  if (lines.size() < count) text.line("... {} more; --wide shows them", count - lines.size());
}

void show_neighbours(Session& session, const Stacks& stacks, const std::string& wanted) {
  const Profile& profile = stacks.profile;
  const std::optional<FrameTotals> found = find_focus(profile, wanted, session.messages());
  const FrameName unknown = FrameName::of_label(wanted);
  const TreeLines focus = found ? lines_of(profile, {*found}) : TreeLines{{&unknown}};
  const Neighbours neighbours = found ? neighbours_of(profile, found->frame) : Neighbours();
  if (session.format() == Format::csv) {
    return write_neighbours_csv(session.out(), stacks, found ? focus : TreeLines(),
                                lines_of(profile, neighbours.callers), lines_of(profile, neighbours.callees));
  }
  if (session.format() == Format::json) {
    JsonWriter json = session.json();
    json.begin_object();
    write_nodes(json.key("focus"), stacks, focus);
    write_node_list(json, "callers", stacks, lines_of(profile, neighbours.callers));
    write_node_list(json, "callees", stacks, lines_of(profile, neighbours.callees));
    json.members(result_keys(stacks));
    json.key("found").boolean(found.has_value());
    json.key("warnings").document(session.warnings_json());
    return json.end();
  }
  if (!found) return;
  TextWriter text = session.text();
  text.heading("Caller / Callee");
  print_lines(text, stacks, focus);
  print_neighbours(text, stacks, "Callers", lines_of(profile, neighbours.callers));
  print_neighbours(text, stacks, "Callees", lines_of(profile, neighbours.callees));
  print_waiting(text, stacks);
}

class CallTreeCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "calltree",
            .summary = "Who calls whom: the tree, its hot path, or one method's neighbours",
            .description =
                "Inc is a node with all that it called, and Exc the node alone. The time that threads "
                "waited is left out, and --stack-source threadtime includes it. Text folds the frames "
                "that only carry async calls, thread-pool work and reflection; --wide shows them all.",
            .examples = {"calltree trace.nettrace --depth 6", "calltree trace.nettrace --hot-path --app",
                         "calltree trace.nettrace --caller-callee Checkout",
                         "calltree trace.nettrace --stack-source exceptions --depth 0"},
            .topic = &topics::cpu,
            .tables = {"nodes"}};
  }

  void declare(Options& options) override {
    options.count("--depth", depth_, "Show N levels; 0 shows all");
    options.add({"--min-percent", "PERCENT", "Leave out the nodes under this share",
                 [this](const std::string& text) { set_min_percent(text); }, "1"});
    options.flag("--hot-path", hot_path_, "Follow the heaviest callee while it has 80% of its caller");
    options.text("--caller-callee", "TEXT", focus_,
                 "Show the callers and callees of the heaviest method with this in its name");
    query_.declare(options);
  }

  void check() const override { query_.check(); }

  Outcome run(Session& session) override {
    const Stacks stacks = query_.run(session, focus_.empty() ? Grouping::line : Grouping::method);
    show(session, stacks);
    return query_.outcome(session, stacks);
  }

 private:
  void show(Session& session, const Stacks& stacks) const {
    if (!focus_.empty()) return show_neighbours(session, stacks, focus_);
    // Scripts, and --wide, get every frame.
    const bool is_digest = session.format() == Format::text && !session.settings().wide;
    const std::optional<Profile> folded = is_digest ? fold_plumbing(stacks.profile) : std::nullopt;
    const Profile& profile = folded ? *folded : stacks.profile;
    if (hot_path_) {
      return show_tree(
          session, stacks, fmt::format("Hot Path ({})", stacks.source.title),
          is_digest ? without_passages(hot_path_lines(profile, min_percent_)) : hot_path_lines(profile));
    }
    constexpr size_t all_levels = SIZE_MAX - 1;
    const size_t levels = depth_ == 0 ? all_levels : std::min(depth_, all_levels);
    show_tree(session, stacks, fmt::format("{} Call Tree", stacks.source.title),
              tree_lines(profile, levels, min_percent_));
  }

  void set_min_percent(std::string_view text) {
    std::string_view rest = text;
    const std::optional<double> percent = take_number(rest);
    if (!percent || *percent > 100 || (!rest.empty() && rest != "%")) {
      throw UsageError(fmt::format("--min-percent takes a number from 0 to 100, not '{}'", text));
    }
    min_percent_ = *percent;
  }

  size_t depth_ = 3;
  double min_percent_ = 1;
  bool hot_path_ = false;
  std::string focus_;
  StackQuery query_;
};

}  // namespace

std::unique_ptr<Command> make_calltree() {
  return std::make_unique<CallTreeCommand>();
}

}  // namespace pvanalyze

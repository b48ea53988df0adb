#include "tree_data.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "pvanalyze/report/csv.h"
#include "pvanalyze/report/name_column.h"

namespace pvanalyze {
namespace {

// In JSON a node's children stand between these keys, which are the original's, and the next.
Json keys_before_children(const Stacks& stacks, const TreeLine& line) {
  Json keys{{"name", line.name->full()}};
  if (stacks.is_time()) {
    keys["inclusiveMs"] = amount_json(stacks, line.inclusive);
    keys["exclusiveMs"] = amount_json(stacks, line.exclusive);
  }
  keys["inclusivePercent"] = rounded(stacks.percent(line.inclusive), 2);
  keys["exclusivePercent"] = rounded(stacks.percent(line.exclusive), 2);
  keys["childCount"] = line.child_count;
  return keys;
}

Json keys_after_children(const Stacks& stacks, const TreeLine& line) {
  Json keys{{"exclusive", amount_json(stacks, line.exclusive)},
            {"inclusive", amount_json(stacks, line.inclusive)},
            {"exclusiveSamples", line.exclusive.samples},
            {"inclusiveSamples", line.inclusive.samples},
            {"displayName", line.name->display()}};
  if (line.name->line()) keys.update(line_keys(*line.name));
  return keys;
}

// A trace decides the depth, so there is no recursion.
void write_nodes(JsonWriter& json, const Stacks& stacks, const TreeLines& lines) {
  std::vector<const TreeLine*> unfinished;
  const auto finish_down_to = [&](size_t depth) {
    for (; unfinished.size() > depth; unfinished.pop_back()) {
      if (unfinished.back()->is_open) json.end();
      json.members(keys_after_children(stacks, *unfinished.back()));
      json.end();
    }
  };
  for (const TreeLine& line : lines) {
    finish_down_to(line.depth);
    unfinished.push_back(&line);
    json.begin_object();
    json.members(keys_before_children(stacks, line));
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

Json flat_node(const Stacks& stacks, const TreeLine& line) {
  Json row = keys_before_children(stacks, line);
  row.update(keys_after_children(stacks, line));
  return row;
}

// It has `file` and `line` if any node has.
std::vector<std::string> tree_header(const Stacks& stacks, const TreeLines& lines, std::string place_key) {
  const FrameName nameless = FrameName::of_label("");
  const auto with_line = std::find_if(lines.begin(), lines.end(),
                                      [](const TreeLine& line) { return line.name->line().has_value(); });
  std::vector<std::string> keys =
      keys_of(flat_node(stacks, with_line == lines.end() ? TreeLine{&nameless} : *with_line));
  keys.push_back(std::move(place_key));
  return keys;
}

}  // namespace

void write_tree_json(Session& session, const Stacks& stacks, const TreeLines& lines) {
  const Weight& total = stacks.profile.total();
  JsonWriter json = session.json();
  json.begin_object();
  if (stacks.is_time()) json.key("totalMetricMs").document(amount_json(stacks, total));
  json.key("totalSamples").number(total.samples);
  write_node_list(json, "nodes", stacks, lines);
  json.members(result_keys(stacks));
  json.key("warnings").document(session.warnings_json());
  json.end();
}

void write_neighbours_json(Session& session, const Stacks& stacks, const NeighbourLines& lines,
                           std::string_view wanted) {
  const bool is_found = !lines.focus.empty();
  const FrameName unknown = FrameName::of_label(wanted);
  JsonWriter json = session.json();
  json.begin_object();
  write_nodes(json.key("focus"), stacks, is_found ? lines.focus : TreeLines{{&unknown}});
  write_node_list(json, "callers", stacks, lines.callers);
  write_node_list(json, "callees", stacks, lines.callees);
  json.members(result_keys(stacks));
  json.key("found").boolean(is_found);
  json.key("warnings").document(session.warnings_json());
  json.end();
}

void write_tree_csv(Output& out, const Stacks& stacks, const TreeLines& lines) {
  CsvWriter csv(out, tree_header(stacks, lines, "depth"));
  for (const TreeLine& line : lines) {
    Json row = flat_node(stacks, line);
    row["depth"] = line.depth;
    csv.row(row);
  }
}

void write_neighbours_csv(Output& out, const Stacks& stacks, const NeighbourLines& lines) {
  CsvWriter csv(out, tree_header(stacks, lines.focus, "relation"));
  for (const auto& [relation, list] :
       {std::pair{"focus", &lines.focus}, {"caller", &lines.callers}, {"callee", &lines.callees}}) {
    for (const TreeLine& line : *list) {
      Json row = flat_node(stacks, line);
      row["relation"] = relation;
      csv.row(row);
    }
  }
}

}  // namespace pvanalyze

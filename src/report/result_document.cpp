#include "pvanalyze/report/result_document.h"

#include <algorithm>
#include <array>

#include "pvanalyze/report/csv.h"

namespace pvanalyze {
namespace {

// The keys that say which row of an outer table a nested table belongs to.
constexpr auto identifying_keys =
    std::to_array<const char*>({"processId", "gcNumber", "source", "name", "tags"});

bool holds_only_values(const Json& node) {
  return node.is_object() &&
         std::all_of(node.begin(), node.end(), [](const Json& member) { return member.is_primitive(); });
}

// Returns whether the key was found. The program makes the document, so no trace decides its depth.
bool collect_table(const Json& node, const std::string& name, const Json& identity, Json& rows) {
  if (node.is_object() && node.contains(name) && node[name].is_array()) {
    for (const Json& row : node[name]) rows.emplace_back(identity).update(row);
    return true;
  }
  if (node.is_object() && node.contains(name) && holds_only_values(node[name])) {
    for (const std::string& key : keys_of(node[name]))
      rows.push_back({{"name", key}, {"value", node[name][key]}});
    return true;
  }
  bool is_found = false;
  for (const Json& child : node) {
    if (!child.is_structured()) continue;
    Json inner_identity = identity;
    for (const char* const key : identifying_keys) {
      if (node.is_array() && child.contains(key)) inner_identity[key] = child[key];
    }
    is_found = collect_table(child, name, inner_identity, rows) || is_found;
  }
  return is_found;
}

}  // namespace

std::vector<std::string> nested_keys(std::vector<std::string> outer_keys,
                                     const std::vector<std::string>& keys) {
  outer_keys.insert(outer_keys.end(), keys.begin(), keys.end());
  return outer_keys;
}

void ResultDocument::write_csv(Output& out, const std::string& name, bool is_main) const {
  Json rows = Json::array();
  const bool is_found = collect_table(document_, name, Json::object(), rows);
  const bool is_whole_document = !is_found && is_main && document_.is_array();
  const auto header = headers_.find(name);
  pvanalyze::write_csv(out, is_whole_document ? document_ : rows,
                       header == headers_.end() ? std::vector<std::string>() : header->second);
}

}  // namespace pvanalyze

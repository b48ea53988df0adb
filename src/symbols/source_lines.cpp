#include "pvanalyze/symbols/source_lines.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/symbols/code_map.h"

namespace pvanalyze {
namespace {

std::string_view obstacle_text(pdb::Obstacle obstacle) {
  switch (obstacle) {
    case pdb::Obstacle::other_build:
      return "the PDB of that name does not match, since it is from another build; use the one that was "
             "built with the traced program";
    case pdb::Obstacle::windows_pdb:
      return "the PDB is a Windows PDB, which pvanalyze does not read; build with "
             "<DebugType>portable</DebugType>";
    case pdb::Obstacle::damaged: return "the PDB is damaged, or is no portable PDB";
    case pdb::Obstacle::unreadable: return "the PDB's file cannot be read";
    case pdb::Obstacle::precompiled:
      return "it ran precompiled (ReadyToRun); record with DOTNET_ReadyToRun=0 in the program's environment";
    case pdb::Obstacle::no_il_map:
      return "the trace has no usable map from its machine code to IL; the rundown at the end of a recording "
             "writes those";
    case pdb::Obstacle::not_found:
      return "no PDB in the --symbols folders matches (subfolders are not searched)";
    case pdb::Obstacle::no_identity:
      return "the trace names no PDB, as for a module that was built without one";
  }
  return {};
}

// "A, B, C and 4 more"
std::string first_few(const std::vector<std::string>& names) {
  constexpr size_t most_shown = 6;
  const size_t shown = std::min(names.size(), most_shown);
  const std::string text = fmt::format("{}", fmt::join(names.data(), names.data() + shown, ", "));
  return shown == names.size() ? text : fmt::format("{} and {} more", text, names.size() - shown);
}

}  // namespace

const std::optional<SourceLine>& SourceLines::find(const Location& location) {
  const Place place{location.body, location.body == BodyId::none ? 0 : location.address};
  if (const std::optional<SourceLine>* const known = lines_.find(place)) return *known;
  return lines_[place] = look_up(location);
}

std::optional<SourceLine> SourceLines::look_up(const Location& location) {
  const MethodBody* const body = code_.body(location);
  const Function& function = code_.function(location.function);
  const bool has_source = (function.token & 0xFFFFFF) != 0;  // A stub or a dynamic method has none.
  if (body == nullptr || !has_source) return std::nullopt;
  const pdb::PortablePdb* const symbols = pdb_of(function.module);
  if (symbols == nullptr) return std::nullopt;
  const std::vector<pdb::SequencePoint> points = symbols->sequence_points(function.token);
  if (points.empty()) return std::nullopt;
  if (!il_maps_.has_map(*body)) {
    add_obstacle(body->is_jitted ? pdb::Obstacle::no_il_map : pdb::Obstacle::precompiled, function.module);
    return std::nullopt;
  }

  // A stack holds return addresses, and the instruction after a call may begin the next statement.
  const auto native_offset = static_cast<uint32_t>(std::max<uint64_t>(location.address - body->start, 1) - 1);
  const std::optional<uint32_t> il_offset = il_maps_.il_offset(*body, native_offset);
  if (!il_offset) return std::nullopt;

  const pdb::SequencePoint* statement = nullptr;
  bool is_hidden = false;
  for (const pdb::SequencePoint& point : points) {
    if (point.il_offset > *il_offset) break;
    is_hidden = point.line == 0;
    if (!is_hidden) statement = &point;
  }
  if (statement == nullptr) return std::nullopt;
  std::optional<std::string> file = symbols->document_path(statement->document);
  if (!file) {
    add_obstacle(pdb::Obstacle::damaged, function.module);
    return std::nullopt;
  }
  SourceLine line{std::move(*file), statement->line};
  if (is_hidden) guessed_lines_.insert(line.text());
  return line;
}

const pdb::PortablePdb* SourceLines::pdb_of(ModuleId module) {
  if (const auto known = pdbs_.find(module); known != pdbs_.end()) return known->second;
  const auto found = folders_.find(code_.module(module));
  if (const auto* const symbols = std::get_if<const pdb::PortablePdb*>(&found))
    return pdbs_[module] = *symbols;
  add_obstacle(std::get<pdb::Obstacle>(found), module);
  return pdbs_[module] = nullptr;
}

void SourceLines::add_obstacle(pdb::Obstacle obstacle, ModuleId module) {
  obstacles_[obstacle].try_emplace(module, code_.module(module).name);
}

std::vector<std::string> SourceLines::notes() const {
  std::vector<std::string> notes;
  for (const auto& [obstacle, modules] : obstacles_) {
    std::vector<std::string> names;
    for (const auto& [module, name] : modules) names.push_back(name);
    // The framework's modules seldom have a PDB at hand, and must not push the others out of the list.
    std::stable_partition(names.begin(), names.end(), [](const std::string& name) {
      return !name.starts_with("System.") && !name.starts_with("Microsoft.");
    });
    const bool is_partial = obstacle == pdb::Obstacle::precompiled || obstacle == pdb::Obstacle::no_il_map;
    notes.push_back(fmt::format("no source lines for {}{}: {}", is_partial ? "some code of " : "",
                                first_few(names), obstacle_text(obstacle)));
  }
  if (!guessed_lines_.empty()) {
    notes.push_back(fmt::format(
        "code that the compiler added, as for an await, is counted with the statement before it, at {}",
        first_few({guessed_lines_.begin(), guessed_lines_.end()})));
  }
  return notes;
}

}  // namespace pvanalyze

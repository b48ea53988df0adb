#include "pvanalyze/symbols/source_lines.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/symbols/code_map.h"

namespace pvanalyze {
namespace {

// "A, B, C and 4 more"
std::string first_few(const std::vector<std::string>& names) {
  constexpr size_t most_shown = 6;
  const size_t shown = std::min(names.size(), most_shown);
  const std::string text = fmt::format("{}", fmt::join(names.data(), names.data() + shown, ", "));
  return shown == names.size() ? text : fmt::format("{} and {} more", text, names.size() - shown);
}

}  // namespace

// A trace by `collect` defines an event of its own before any map comes, and may end in lines.
SourceLines::SourceLines(Dispatcher& events, const CodeMap& code)
    : code_(code), il_maps_(events), stored_(events) {
  events.subscribe([this](const EventType& type) -> std::optional<Dispatcher::Subscription> {
    if (type.provider == collector::provider_name) il_maps_.start_keeping();
    return std::nullopt;
  });
}

void SourceLines::look_in(const std::vector<std::string>& folders) {
  folders_.emplace(folders);
  il_maps_.start_keeping();
}

const std::optional<SourceLine>& SourceLines::find(const Location& location, FunctionId callee) {
  if (location.kind == AddressKind::inlined) {
    const Place place{BodyId::none, uint64_t{index_of(location.function)} << 32 | location.il_offset,
                      location.kind};
    if (const std::optional<SourceLine>* const known = lines_.find(place)) return *known;
    return lines_[place] = line_at(location.function, location.il_offset);
  }
  const Place place{location.body, location.body == BodyId::none ? 0 : location.address, location.kind,
                    callee};
  if (const std::optional<SourceLine>* const known = lines_.find(place)) return *known;
  return lines_[place] = look_up(location, callee);
}

const std::optional<SourceLine>& SourceLines::find_await(const Location& location) {
  const std::optional<SourceLine>& line = find(location);
  if (line) guessed_lines_.erase(line->text());
  return line;
}

std::optional<SourceLine> SourceLines::look_up(const Location& location, FunctionId callee) {
  const MethodBody* const body = code_.body(location);
  if (body == nullptr) return std::nullopt;
  const Function& function = code_.function(location.function);
  if (lines_of(location.function).empty()) return std::nullopt;
  if (location.kind == AddressKind::stopping_place) {
    has_met_stopping_places_ = true;
    return std::nullopt;
  }
  if (!il_maps_.has_map(*body)) {
    add_obstacle(body->is_jitted ? pdb::Obstacle::no_il_map : pdb::Obstacle::precompiled, function.module);
    return std::nullopt;
  }

  const CompiledStatements& statements =
      compiled_.try_emplace(location.body, lines_of(location.function), il_maps_, *body).first->second;
  const std::string_view callee_name =
      callee == FunctionId::unnamed ? "" : code_.function(callee).name.method();
  const std::optional<StatementChoice> choice =
      statements.find(static_cast<uint32_t>(location.address - body->start), location.kind, callee_name);
  return choice ? line_of(location.function, *choice) : std::nullopt;
}

std::optional<SourceLine> SourceLines::line_of(FunctionId function, const StatementChoice& choice) {
  std::optional<SourceLine> line = line_at(function, choice.likeliest);
  const std::optional<MethodLines::Statement> rival =
      choice.rival ? lines_of(function).at(*choice.rival) : std::nullopt;
  if (line && rival && rival->line.file == line->file) line->other_number = rival->line.number;
  return line;
}

std::optional<SourceLine> SourceLines::line_at(FunctionId function, uint32_t il_offset) {
  std::optional<MethodLines::Statement> statement = lines_of(function).at(il_offset);
  if (!statement) return std::nullopt;
  if (statement->is_guess && folders_) guessed_lines_.insert(statement->line.text());
  return std::move(statement->line);
}

const MethodLines& SourceLines::lines_of(FunctionId id) {
  if (const MethodLines* const known = methods_.find(id)) return *known;
  MethodLines& lines = methods_[id];
  const Function& function = code_.function(id);
  const bool has_source = (function.token & 0xFFFFFF) != 0;  // A stub or a dynamic method has none.
  if (!has_source) return lines;
  if (const std::optional<PdbIdentity>& identity = code_.module(function.module).pdb) {
    if (const MethodLines* const stored = stored_.find(identity->signature, function.token))
      return lines = *stored;
  }
  const pdb::PortablePdb* const symbols = folders_ ? pdb_of(function.module) : nullptr;
  if (symbols == nullptr) return lines;
  const il::Assembly* const assembly = folders_->find_assembly(code_.module(function.module));
  if (std::optional<MethodLines> read = MethodLines::read(*symbols, function.token, assembly))
    return lines = std::move(*read);
  add_obstacle(pdb::Obstacle::damaged, function.module);
  return lines;
}

const pdb::PortablePdb* SourceLines::pdb_of(ModuleId module) {
  if (const auto known = pdbs_.find(module); known != pdbs_.end()) return known->second;
  const auto found = folders_->find(code_.module(module));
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
                                first_few(names), pdb::explanation_of(obstacle)));
  }
  if (!guessed_lines_.empty()) {
    notes.push_back(fmt::format(
        "code that the compiler added, as for an await, is counted with the statement before it, at {}",
        first_few({guessed_lines_.begin(), guessed_lines_.end()})));
  }
  return notes;
}

}  // namespace pvanalyze

#include "il_report.h"

#include <fmt/ranges.h>

#include "pvanalyze/base/units.h"

namespace pvanalyze {
namespace {

std::string token_text(il::Token token) {
  return fmt::format("{:#010x}", token.value());
}

const Columns<il::TypeRow> il_type_columns{
    {"token", "", cell::plain, [](const il::TypeRow& type) { return token_text(type.token); }},
    {"name", "", cell::name, &il::TypeRow::name},
    {"methodCount", "", cell::count, [](const il::TypeRow& type) { return type.methods.size(); }},
    {"codeSize", "", cell::count, &il::TypeRow::code_bytes}};

const Columns<il::MethodRow> il_method_columns{
    {"token", "", cell::plain, [](const il::MethodRow& method) { return token_text(method.token); }},
    {"name", "", cell::method, &il::MethodRow::name},
    {"codeSize", "", cell::count, &il::MethodRow::code_size}};

std::vector<std::string> bundled_names_of(const il::AssemblyFile& file) {
  std::vector<std::string> names;
  for (const metadata::BundledAssembly& bundled : file.bundle()) names.push_back(bundled.name);
  return names;
}

Section facts_section(const AssemblyOverview& overview) {
  const il::AssemblyFacts& facts = overview.facts;
  const il::CodeTotals& totals = overview.totals;
  Section section{"Assembly " + facts.identity.name};
  const auto add = [&section](std::string_view label, std::string_view value) {
    section.lines.push_back(fmt::format("  {:<21}{}", label, value));
  };
  add("Version:", facts.identity.version);
  add("Framework:", facts.framework.value_or(std::string(not_available)));
  add("Optimized:", facts.is_optimized ? "yes" : "no, it is a Debug build");
  add("ReadyToRun:", facts.is_ready_to_run ? "yes" : "no");
  add("PDB:", overview.pdb_state);
  add("Code:",
      fmt::format("{}, {} with a body; {} in {}", counted(totals.methods, "method"), grouped(totals.bodies),
                  counted(totals.instructions, "instruction"), counted(totals.code_bytes, "byte")));
  for (const il::AssemblyName& reference : facts.references)
    add(&reference == facts.references.data() ? "References:" : "", reference.name + ' ' + reference.version);
  if (!overview.file.bundle().empty())
    add("In the bundle:", fmt::to_string(fmt::join(bundled_names_of(overview.file), ", ")));
  return section;
}

std::string clause_text(const il::ListedClause& listed) {
  const il::Clause& clause = listed.clause;
  const auto range = [](int64_t offset, int64_t length) {
    return fmt::format("{} to {}", il::label_of(offset), il::label_of(offset + length));
  };
  std::string kind(listed.kind);
  if (listed.caught_type) kind += ' ' + *listed.caught_type;
  if (clause.kind == il::Clause::Kind::filter) kind += ' ' + il::label_of(clause.type_or_filter);
  return fmt::format("  .try {} {} handler {}", range(clause.try_offset, clause.try_length), kind,
                     range(clause.handler_offset, clause.handler_length));
}

Json clause_json(const il::ListedClause& listed) {
  const il::Clause& clause = listed.clause;
  return {{"kind", listed.kind},
          {"tryOffset", clause.try_offset},
          {"tryLength", clause.try_length},
          {"handlerOffset", clause.handler_offset},
          {"handlerLength", clause.handler_length},
          {"catchType", or_null(listed.caught_type)},
          {"filterOffset", clause.kind == il::Clause::Kind::filter ? Json(clause.type_or_filter) : Json()}};
}

std::string instruction_text(const il::ListedInstruction& instruction) {
  constexpr size_t operand_column = 23;
  constexpr size_t comment_column = 30;
  std::string line = fmt::format("    IL_{:04x}  {}", instruction.offset, instruction.opcode);
  const auto append_at = [&line](size_t column, std::string_view text) {
    line.append(std::max(column, line.size()) - line.size() + 1, ' ').append(text);
  };
  if (!instruction.operand.empty()) append_at(operand_column, instruction.operand);
  if (!instruction.variable.empty()) append_at(comment_column, "// " + instruction.variable);
  return line;
}

void write_instruction(JsonWriter& json, const il::ListedInstruction& instruction,
                       const Statement* statement) {
  const auto text_or_null = [&json](std::string_view key, std::string_view text) {
    text.empty() ? json.key(key).null() : json.key(key).text(text);
  };
  json.begin_object();
  json.key("offset").number(instruction.offset);
  json.key("opcode").text(instruction.opcode);
  text_or_null("operand", instruction.operand);
  text_or_null("token", instruction.token ? token_text(*instruction.token) : "");
  text_or_null("variable", instruction.variable);
  text_or_null("file", statement != nullptr ? statement->line.file : "");
  statement != nullptr ? json.key("line").number(statement->line.number) : json.key("line").null();
  json.end();
}

}  // namespace

Json overview_json(const AssemblyOverview& overview) {
  const il::AssemblyFacts& facts = overview.facts;
  const il::CodeTotals& totals = overview.totals;
  const auto name_json = [](const il::AssemblyName& name) {
    return Json{{"name", name.name}, {"version", name.version}};
  };
  Json assembly = name_json(facts.identity);
  assembly.update({{"framework", or_null(facts.framework)},
                   {"optimized", facts.is_optimized},
                   {"readyToRun", facts.is_ready_to_run},
                   {"pdb", overview.pdb_state},
                   {"references", array_of(facts.references, name_json)},
                   {"bundle", bundled_names_of(overview.file)}});
  return {{"assembly", assembly},
          {"totals",
           {{"methods", totals.methods},
            {"bodies", totals.bodies},
            {"codeBytes", totals.code_bytes},
            {"instructions", totals.instructions},
            {"clauses", totals.clauses}}}};
}

ResultDocument contents_document(const AssemblyOverview& overview, const std::vector<il::TypeRow>& types) {
  std::vector<il::MethodRow> methods;
  for (const il::TypeRow& type : types)
    methods.insert(methods.end(), type.methods.begin(), type.methods.end());
  ResultDocument document(overview_json(overview));
  document.add_table("types", il_type_columns, types);
  document.add_table("methods", il_method_columns, methods);
  return document;
}

Sections contents_sections(const AssemblyOverview& overview, const std::vector<il::TypeRow>& types) {
  Sections sections{facts_section(overview)};
  for (const il::TypeRow& type : types) {
    if (type.token.row == 1 && type.methods.empty())
      continue;  // It stands for the module, and nobody wrote it.
    Section section{type.name.display(NameForm::qualified)};
    for (const il::MethodRow& method : type.methods) {
      section.lines.push_back(fmt::format("  {}  {:>12}  {}", token_text(method.token),
                                          method.code_size ? counted(*method.code_size, "byte") : "no body",
                                          method.name.display()));
    }
    sections.push_back(std::move(section));
  }
  return sections;
}

void write_listing(JsonWriter& json, const il::Listing& listing) {
  json.begin_object();
  json.members(il_method_columns.object({listing.token, listing.name, listing.code_size}));
  json.members({{"signature", listing.signature},
                {"maxStack", listing.code_size ? Json(listing.max_stack) : Json()},
                {"locals", listing.locals},
                {"damage", listing.damage.empty() ? Json() : Json(listing.damage)}});
  json.key("instructions").begin_array();
  for (const il::ListedInstruction& instruction : listing.instructions)
    write_instruction(json, instruction, listing.statement_of(instruction));
  json.end();
  json.key("clauses").document(array_of(listing.clauses, clause_json));
  json.end();
}

Section section_of(const il::Listing& listing) {
  Section section{listing.name.display(NameForm::qualified)};
  TextLines& lines = section.lines;
  lines.push_back(fmt::format("  {}  {}", token_text(listing.token), listing.signature));
  lines.push_back(listing.code_size ? fmt::format("  {}, max stack {}", counted(*listing.code_size, "byte"),
                                                  listing.max_stack)
                                    : "  no body: it is abstract, or implemented outside IL");
  for (size_t slot = 0; slot < listing.locals.size(); ++slot)
    lines.push_back(fmt::format("  local {}: {}", slot, listing.locals[slot]));
  StatementHeadings headings;
  for (const il::ListedInstruction& instruction : listing.instructions) {
    headings.add_to(lines, listing.statement_of(instruction));
    lines.push_back(instruction_text(instruction));
  }
  for (const il::ListedClause& clause : listing.clauses) lines.push_back(clause_text(clause));
  if (!listing.damage.empty()) lines.push_back(fmt::format("  damaged: {}", listing.damage));
  return section;
}

// Each of them is its line's first word.
std::string without_positions(std::string_view line) {
  line = trim(line);
  const bool is_statement = line.starts_with("// ");
  if (!is_statement && !line.starts_with("IL_") && !line.starts_with("0x")) return std::string(line);
  return std::string(line.substr(std::min(line.find("  "), line.size())));
}

}  // namespace pvanalyze

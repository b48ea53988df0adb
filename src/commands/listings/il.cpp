#include "il_report.h"
#include "listing_options.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/listings/il/assembly_symbols.h"
#include "pvanalyze/report/rows.h"
#include "watch.h"

namespace pvanalyze {
namespace {

// One reading of the assembly.
class IlReading {
 public:
  IlReading(const std::string& path, const std::string& entry, const ListingOptions& options,
            Messages& messages)
      : options_(options),
        messages_(messages),
        file_(path, options.bundle_entry(entry)),
        symbols_(file_, options.symbol_folders),
        overview_{file_, il::facts_of(file_.assembly()), il::totals_of(file_.assembly()), symbols_.state()},
        methods_(lists_code() ? options.find_methods(file_, messages)
                              : file_.assembly().all(il::Table::method_def)) {
    if (overview_.facts.is_reference_assembly)
      messages.note("this is a reference assembly, whose bodies are placeholders; give the one that is run");
  }

  void for_each_section(const std::function<void(Section)>& take) {
    if (lists_code())
      return for_each_listing([&take](const il::Listing& listing) { take(section_of(listing)); });
    for (Section& section : contents_sections(overview_, contents())) take(std::move(section));
  }

  void print_document(Session& session) {
    if (!lists_code() || session.format() == Format::csv) {
      ResultDocument document = contents_document(overview_, contents());
      document.add("warnings", array_of(warnings_, warning_json));
      return session.print(document);
    }
    JsonWriter json = session.json();
    json.begin_object();
    json.members(overview_json(overview_));
    json.key("methods").begin_array();
    for_each_listing([&json](const il::Listing& listing) { write_listing(json, listing); });
    json.end();
    json.key("warnings").document(array_of(warnings_, warning_json));
    json.end();
  }

 private:
  bool lists_code() const { return !options_.patterns.empty(); }

  std::vector<il::TypeRow> contents() {
    warn_of_damage(overview_.totals.damaged_bodies);
    return il::contents_of(file_.assembly(), methods_);
  }

  void for_each_listing(const std::function<void(const il::Listing&)>& take) {
    SourceFiles sources(options_.source_folders);
    il::Lister lister(file_.assembly(), symbols_.pdb(), sources);
    uint64_t damaged = 0;
    for (const il::Token method : methods_) {
      const il::Listing listing = lister.list(method);
      if (!listing.damage.empty()) ++damaged;
      take(listing);
    }
    warn_of_damage(damaged);
    for (const std::string& note : sources.notes()) messages_.note(note);
    if (methods_.empty()) return;
    if (symbols_.pdb() == nullptr)
      messages_.note(fmt::format("no source lines: the PDB is {}", symbols_.state()));
    if (!overview_.facts.is_optimized)
      messages_.note("this is a Debug build; build with -c Release for the code that ships");
  }

  void warn_of_damage(uint64_t methods) {
    if (methods == 0) return;
    warnings_.push_back(
        {"damagedMethods", fmt::format("{} cannot be read in full", counted(methods, "damaged method"))});
    messages_.warn(warnings_.back());
  }

  const ListingOptions& options_;
  Messages& messages_;
  il::AssemblyFile file_;
  il::AssemblySymbols symbols_;
  AssemblyOverview overview_;
  std::vector<il::Token> methods_;
  std::vector<Warning> warnings_;
};

class IlCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "il",
            .summary = "The IL of an assembly's methods, with their source lines",
            .description =
                "ASSEMBLY is a .dll, or a single-file program. Without --method it is described, and its "
                "types and "
                "methods are listed. A method brings along its lambdas, local functions and state machines. "
                "No .NET "
                "is needed.",
            .examples = {"il App.dll", "il App.dll --method Work.Sum"},
            .opens_traces = false,
            .can_warn = true,
            .tables = {"methods", "types"},
            .operands = {"ASSEMBLY"},
            .secrets = Secrets::shown};
  }

  void declare(Options& options) override {
    options_.declare(options);
    options.text("--entry", "NAME", entry_, "Which assembly of a single-file program to read");
  }

  Outcome run(Session& session) override {
    const std::string& path = session.settings().operands.front();
    if (options_.watches) {
      const auto list = [&](Messages& messages) {
        Sections sections;
        IlReading(path, entry_, options_, messages).for_each_section([&sections](Section section) {
          sections.push_back(std::move(section));
        });
        return sections;
      };
      watch(session, path, list, without_positions);
    } else if (IlReading reading(path, entry_, options_, session.messages());
               session.format() == Format::text) {
      TextWriter text = session.text();
      reading.for_each_section([&text](const Section& section) { print_section(text, section); });
    } else {
      reading.print_document(session);
    }
    return Outcome::answered();
  }

 private:
  ListingOptions options_;
  std::string entry_;
};

}  // namespace

std::unique_ptr<Command> make_il() {
  return std::make_unique<IlCommand>();
}

}  // namespace pvanalyze

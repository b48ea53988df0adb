#include "jit_listings.h"
#include "pvanalyze/base/interrupts.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/listings/whole_file.h"
#include "sampled_listings.h"
#include "watch.h"

namespace pvanalyze {
namespace {

void print_jit_result(Session& session, const JitResult& result) {
  if (session.format() == Format::json) return session.print(jit_json(result));
  TextWriter text = session.text();
  for (const Section& section : sections_of(result)) print_section(text, section);
}

std::unique_ptr<Storage> read_operand(const std::string& path) {
  try {
    return read_whole_file(path);
  } catch (const InputError& cause) {
    throw InputError(fmt::format("cannot read '{}': {}", path, cause.what()));
  }
}

class AsmCommand final : public Command {
 public:
  Definition definition() const override {
    return {
        .name = "asm",
        .summary = "The machine code that the JIT makes of a method, and its samples",
        .description =
            "If FILE is an assembly, its methods are compiled without being called. Main and static "
            "constructors "
            "do not run, but module initializers do, so give it only code that you would run.\n"
            "With a program after --, each tier is listed as the program reaches it. The program's output "
            "goes to "
            "standard error. Both ways need an installed .NET 8 or later.\n"
            "FILE can also be a trace by collect, for the code that was sampled and the share of each "
            "instruction; or what the JIT printed for DOTNET_JitDisasm.",
        .examples = {"asm trace.nettrace --method Work.Sum", "asm App.dll --method Work.Sum --tier both",
                     "asm --method Work.Sum -- dotnet App.dll"},
        .opens_traces = false,
        .may_open_trace = true,
        .operands = {},
        .optional_operand = "FILE",
        .secrets = Secrets::shown};
  }

  void declare(Options& options) override {
    options_.declare(options);
    options.choice(
        "--tier", compiling_.tiers,
        {{"0", TierChoice::first}, {"optimized", TierChoice::optimized}, {"both", TierChoice::both}},
        "Which code of an assembly to list; both adds their difference");
    options.texts("--type-arguments", "TYPES", compiling_.type_arguments,
                  "Compile generic methods for these, such as double,Shop.Item; else for int and classes");
    options.program(program_);
  }

  Outcome run(Session& session) override {
    const std::vector<std::string> operands = session.settings().operands;
    if (operands.empty() == program_.empty())
      throw UsageError("give either a file, or after -- a program to run");
    if (operands.empty()) {
      run_program(session);
      return Outcome::answered();
    }
    const std::string& path = operands.front();
    std::unique_ptr<Storage> file = read_operand(path);
    if (metadata::looks_like_program(file->bytes())) {
      file.reset();
      compile_assembly(session, path);
      return Outcome::answered();
    }
    refuse_options_for_assemblies();
    if (looks_like_text(file->bytes())) {
      print_jit_result(session, list_saved_output(path, file->bytes(), options_, session.messages()));
    } else if (is_regular_file(path)) {
      print_sampled_listings(session, session.open_trace(path), options_);
    } else {
      throw InputError("asm cannot read a trace from a pipe; save it to a file");
    }
    return Outcome::answered();
  }

 private:
  void require_method() const {
    if (options_.patterns.empty()) throw UsageError("--method is required, to say which code to list");
  }

  void refuse_options_for_assemblies() const {
    if (options_.watches || compiling_.tiers != TierChoice::optimized || !compiling_.type_arguments.empty())
      throw UsageError("--tier, --type-arguments and --watch need an assembly");
  }

  void compile_assembly(Session& session, const std::string& path) const {
    require_method();
    if (!is_regular_file(path)) throw InputError("an assembly cannot be compiled from a pipe; give its file");
    const auto list = [&](Messages& messages) {
      const il::AssemblyFile file(path, options_.bundle_entry(session.settings().entry));
      return list_assembly(file, options_, compiling_, messages);
    };
    const auto list_sections = [&list](Messages& messages) { return sections_of(list(messages)); };
    if (options_.watches) return watch(session, path, list_sections, jit::without_addresses);
    const Interrupts interrupts;
    print_jit_result(session, list(session.messages()));
  }

  void run_program(Session& session) const {
    require_method();
    refuse_options_for_assemblies();
    TextWriter text = session.text();
    const auto print_at_once = [&](const jit::Listing& listing) {
      if (session.format() != Format::text) return;
      print_section(text, section_of(listing));
      session.out().flush();
    };
    const JitResult result = list_running_program(program_, options_, print_at_once, session.messages());
    if (session.format() == Format::json) session.print(jit_json(result));
  }

  ListingOptions options_;
  CompileOptions compiling_;
  std::vector<std::string> program_;
};

}  // namespace

std::unique_ptr<Command> make_asm() {
  return std::make_unique<AsmCommand>();
}

}  // namespace pvanalyze

#include "sampled_listings.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "pvanalyze/analysis/cpu/instruction_samples.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/symbols/source_lines.h"
#include "sections.h"

namespace pvanalyze {
namespace {

struct SampledListing {
  const SampledBody& body;
  double percent;  // of all samples
  std::vector<SampledInstruction> instructions;

  double percent_of_own(uint64_t samples) const {
    return percent_of(static_cast<double>(samples), static_cast<double>(body.samples));
  }
};

Section sampled_section_of(const SampledListing& listing) {
  const SampledBody& body = listing.body;
  const std::string& name = body.function.name.display(NameForm::qualified);
  Section section{body.tier ? fmt::format("{} ({})", name, *body.tier) : name,
                  {fmt::format("  {}, {:.1f}% of all; {} of code", counted(body.samples, "sample"),
                               listing.percent, counted(body.code_bytes, "byte"))}};
  StatementHeadings headings;
  for (const SampledInstruction& instruction : listing.instructions) {
    headings.add_to(section.lines, instruction.statement ? &*instruction.statement : nullptr);
    const std::string share =
        instruction.samples == 0 ? "" : fixed(listing.percent_of_own(instruction.samples), 1, "%");
    section.lines.push_back(fmt::format("{:>8}  {:04x}  {}{}", share, instruction.offset, instruction.text,
                                        instruction.target ? "  // " + instruction.target->display() : ""));
  }
  return section;
}

Json sampled_listing_json(const SampledListing& listing) {
  const auto instruction_json = [&listing](const SampledInstruction& instruction) {
    const std::optional<Statement>& statement = instruction.statement;
    return Json{{"offset", instruction.offset},
                {"text", instruction.text},
                {"target", instruction.target ? Json(instruction.target->full()) : Json()},
                {"samples", instruction.samples},
                {"percent", rounded(listing.percent_of_own(instruction.samples), 2)},
                {"file", statement ? Json(statement->line.file) : Json()},
                {"line", statement ? Json(statement->line.number) : Json()}};
  };
  const SampledBody& body = listing.body;
  return {{"name", body.function.name.full()},
          {"displayName", body.function.name.display()},
          {"tier", or_null(body.tier)},
          {"codeBytes", body.code_bytes},
          {"whole", true},
          {"text", fmt::format("{}\n", fmt::join(sampled_section_of(listing).lines, "\n"))},
          {"samples", body.samples},
          {"percent", rounded(listing.percent, 2)},
          {"instructions", array_of(listing.instructions, instruction_json)}};
}

std::vector<const SampledBody*> chosen_bodies(const std::vector<SampledBody>& bodies,
                                              const MethodPatterns& patterns) {
  std::vector<Function> methods;
  methods.reserve(bodies.size());
  for (const SampledBody& body : bodies) methods.push_back(body.function);
  std::vector<const SampledBody*> chosen;
  for (const size_t index : choose_methods(patterns, methods, MethodPattern::Fit::made_from))
    chosen.push_back(&bodies[index]);
  if (patterns.empty() && !bodies.empty()) chosen.push_back(&bodies.front());
  return chosen;
}

void hint_at_stored_methods(const std::vector<SampledBody>& bodies, Messages& messages) {
  constexpr size_t most_named = 8;
  std::vector<std::string_view> names;
  for (const SampledBody& body : bodies) {
    const std::string& name = body.function.name.display(NameForm::without_parameters);
    const bool is_new = std::find(names.begin(), names.end(), name) == names.end();
    if (body.stored != nullptr && is_new && names.size() < most_named) names.push_back(name);
  }
  if (!names.empty())
    messages.hint(fmt::format("the hottest methods whose code the trace has: {}", fmt::join(names, ", ")));
}

}  // namespace

void print_sampled_listings(Session& session, Trace& trace, const ListingOptions& options) {
  SourceFiles sources(options.source_folders);
  Dispatcher events(session.window());
  InstructionSamples code(events);
  SourceLines& lines = *code.code().source_lines();
  if (!options.symbol_folders.empty()) lines.look_in(options.symbol_folders);
  trace.read(events);

  const std::vector<SampledBody> bodies = code.bodies();
  const std::vector<const SampledBody*> chosen = chosen_bodies(bodies, options.patterns);
  std::vector<SampledListing> listings;
  uint64_t unlisted_samples = 0;
  for (const SampledBody* const body : chosen) {
    if (body->stored == nullptr) {
      unlisted_samples += body->samples;
      continue;
    }
    const double percent =
        percent_of(static_cast<double>(body->samples), static_cast<double>(code.total_samples()));
    listings.push_back({*body, percent, code.instructions_of(*body, sources)});
  }
  if (session.format() == Format::json) {
    session.print(Json{{"listings", array_of(listings, sampled_listing_json)}});
  } else {
    TextWriter text = session.text();
    for (const SampledListing& listing : listings) print_section(text, sampled_section_of(listing));
  }

  Messages& messages = session.messages();
  for (const std::string& note : lines.notes()) messages.note(note);
  for (const std::string& note : sources.notes()) messages.note(note);
  if (!listings.empty())
    messages.note("a sample usually falls on the instruction after the one that was slow");
  if (unlisted_samples > 0) {
    messages.note(fmt::format("code with {} is not listed, since collect stores only that of hot methods",
                              counted(unlisted_samples, "sample")));
  }
  if (code.total_samples() == 0) {
    messages.hint(
        "there are no samples of the kernel's, which alone say at which instruction a thread was; on Linux "
        "x64 this records them:",
        "pvanalyze collect -p PID --sampler kernel");
  } else if (chosen.empty()) {
    messages.hint(
        options.patterns.empty()
            ? "no sample fell in managed code"
            : fmt::format("no sample fell in {}; a method that was inlined is part of its caller's code",
                          options.quoted_patterns()));
  }
  if (listings.empty() || options.patterns.empty()) hint_at_stored_methods(bodies, messages);
}

}  // namespace pvanalyze

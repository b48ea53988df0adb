#include "exports.h"

#include <fmt/ranges.h>

#include <array>
#include <filesystem>
#include <string>
#include <utility>

#include "chrome_export.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/framework/page.h"
#include "pvanalyze/export/folded.h"
#include "pvanalyze/export/pprof.h"
#include "pvanalyze/export/speedscope.h"
#include "pvanalyze/export/thinning.h"

namespace pvanalyze {
namespace {

Stacks export_speedscope(Session& session, const StackQuery& query, Grouping grouping) {
  Stacks stacks = query.run(session, grouping, true);
  const std::string name = system::to_utf8(system::to_path(session.trace().path()).stem());
  thin_with_note(session, stacks);
  if (const auto too_light =
          write_speedscope(session.out(), name, stacks.profile, std::move(stacks.tracks))) {
    session.messages().note(fmt::format(
        "the merged profile has over {} frames, so those of {} or less count as their callers; the pprof and "
        "folded formats keep all",
        grouped(most_bars_in_tree), amount_text(too_light, stacks.profile.unit())));
  }
  return stacks;
}

Stacks export_folded(Session& session, const StackQuery& query, Grouping grouping) {
  Stacks stacks = query.run(session, grouping);
  write_folded(session.out(), stacks.profile);
  return stacks;
}

// The names under which pprof knows these kinds of profile.
std::string_view pprof_sample_type(std::string_view source) {
  if (source == "threadtime") return "wall";
  if (source == "alloc") return "alloc_space";
  return source == "contention" || source == "awaits" ? "delay" : source;
}

// Methods are written with their lines, since pprof can add those up itself.
Stacks export_pprof(Session& session, const StackQuery& query, Grouping grouping) {
  Stacks stacks = query.run(session, grouping == Grouping::method ? Grouping::line : grouping);
  write_pprof(session.out(), stacks.profile,
              {session.trace().name(), pprof_sample_type(stacks.source.name),
               session.window().length_within(stacks.trace_duration_ms), remarks_for_file(session)});
  return stacks;
}

Stacks export_flame_page(Session& session, const StackQuery& query, Grouping grouping) {
  Stacks stacks = query.run(session, grouping);
  const Weight& total = stacks.profile.total();
  std::string subtitle =
      fmt::format("{}: {} in {}.", stacks.source.measure, amount_text(total.amount, stacks.profile.unit()),
                  counted(total.samples, "sample"));
  if (stacks.leaves_out_waiting())
    subtitle += fmt::format(" Waiting time left out: {}.", fixed(stacks.waiting_ms, 1, " ms"));
  if (stacks.leaves_out_waiting() && stacks.cpu_basis) subtitle += " " + sentence_on(*stacks.cpu_basis);
  HtmlPage page = begin_page(session, subtitle, query.outcome(session, stacks), query.selects_events());
  if (!total.is_zero())
    page.flame_graph(stacks.profile,
                     query.selects_events() ? std::nullopt : std::optional(stacks.unfiltered_amount));
  page.finish();
  return stacks;
}

// The trace's path with another extension, or "-", for standard output, if the trace is not a plain file.
std::string path_beside(const std::string& trace, std::string_view extension) {
  std::filesystem::path path = system::to_path(trace);
  std::error_code ignored;
  const bool is_file =
      trace != "-" && std::filesystem::is_regular_file(path, ignored) && !system::names_a_stream(trace);
  return is_file ? system::to_utf8(path.replace_extension(extension)) : "-";
}

}  // namespace

std::span<const StackExport> stack_exports() {
  static constexpr auto exports = std::to_array<StackExport>({
      {Format::speedscope, export_speedscope, ".speedscope.json", "SpeedScope file",
       "Open it at https://www.speedscope.app/"},
      {Format::folded, export_folded},
      {Format::html, export_flame_page},
      {Format::pprof, export_pprof, "", "pprof profile", "Open it with: go tool pprof -http=: FILE"},
      {Format::chrome, export_chrome, "", "Trace events", "Open it at https://ui.perfetto.dev/"},
  });
  return exports;
}

void thin_with_note(Session& session, Stacks& stacks) {
  const std::optional<double> step = thin_tracks(stacks.profile, stacks.tracks);
  if (!step) return;
  for (Track& track : stacks.tracks) track.name += " (thinned)";
  session.messages().note(fmt::format(
      "the threads have over {} bars, more than a viewer can open, so they are thinned to one stack for each "
      "{}; --from and --to, or --tid, give a part in full",
      grouped(most_bars_in_tracks), amount_text(step, stacks.profile.unit())));
}

std::vector<std::string> remarks_for_file(Session& session) {
  std::vector<std::string> remarks;
  if (const auto& options = session.settings().shaping_options; !options.empty())
    remarks.push_back(fmt::format("made with {}", fmt::join(options, " ")));
  for (const Messages::Line& line : session.messages().lines())
    remarks.push_back(line.label.empty() ? line.text : fmt::format("{}: {}", line.label, line.text));
  return remarks;
}

Outcome StackExport::run(Session& session, const StackQuery& query, Grouping grouping) const {
  std::string target = session.settings().output;
  if (target.empty() && !extension.empty()) {
    target = path_beside(session.trace().path(), extension);
    session.send_to(target);
  }
  const Stacks stacks = write(session, query, grouping);
  if (!file_title.empty() && !target.empty() && target != "-") {
    session.messages().say_last(fmt::format("{} written to: {}", file_title, target));
    session.messages().say_last(how_to_open);
  }
  return query.outcome(session, stacks);
}

}  // namespace pvanalyze

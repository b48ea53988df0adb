#include <algorithm>

#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/commands/stacks/stack_query.h"
#include "pvanalyze/profile/flat_views.h"
#include "pvanalyze/profile/plumbing.h"
#include "pvanalyze/profile/tree_lines.h"
#include "tree_data.h"
#include "tree_text.h"

namespace pvanalyze {
namespace {

void show_tree(Session& session, const Stacks& stacks, std::string_view title, const TreeLines& lines) {
  if (session.format() == Format::csv) return write_tree_csv(session.out(), stacks, lines);
  if (session.format() == Format::json) return write_tree_json(session, stacks, lines);
  if (!stacks.profile.total().is_zero()) print_tree(session.text(), stacks, title, lines);
}

void hint_on_matches(Messages& messages, const Profile& profile, const std::string& wanted,
                     const std::vector<FrameTotals>& matches) {
  constexpr size_t most_listed = 10;
  if (matches.empty() && !profile.total().is_zero())
    messages.hint(fmt::format("no frame matches '{}'; `cpustacks --top 0` lists them all", wanted));
  if (matches.size() < 2) return;
  messages.hint(
      fmt::format("'{}' matches {} frames; the heaviest is shown. The others:", wanted, matches.size()));
  const size_t others = matches.size() - 1;
  for (size_t rank = 1; rank <= std::min(others, most_listed); ++rank)
    messages.say("  " + profile.name(matches[rank].frame));
  if (others > most_listed) messages.say(fmt::format("  and {} more", others - most_listed));
}

void show_neighbours(Session& session, const Stacks& stacks, const std::string& wanted) {
  const std::vector<FrameTotals> matches = find_frames(stacks.profile, wanted);
  hint_on_matches(session.messages(), stacks.profile, wanted, matches);
  const NeighbourLines lines =
      matches.empty() ? NeighbourLines() : neighbour_lines(stacks.profile, matches.front());
  if (session.format() == Format::csv) return write_neighbours_csv(session.out(), stacks, lines);
  if (session.format() == Format::json) return write_neighbours_json(session, stacks, lines, wanted);
  if (!matches.empty()) print_neighbours(session.text(), stacks, lines);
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
    const bool hides_plumbing = session.format() == Format::text && !session.settings().wide;
    const std::optional<Profile> folded = hides_plumbing ? fold_plumbing(stacks.profile) : std::nullopt;
    const Profile& profile = folded ? *folded : stacks.profile;
    if (hot_path_) {
      return show_tree(session, stacks, fmt::format("Hot Path ({})", stacks.source.title),
                       hides_plumbing ? fold_framework_calls(hot_path_lines(profile, min_percent_))
                                      : hot_path_lines(profile));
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

// Where the CPU time goes.
#include <fmt/format.h>

#include <algorithm>

#include "pvanalyze/analysis/cpu/cpu_subject.h"
#include "pvanalyze/analysis/findings/evidence.h"
#include "pvanalyze/analysis/findings/rules.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"

namespace pvanalyze {
namespace {

constexpr Threshold hot_method_threshold{200, 25};  // ms, and percent of the running time

// Not a thread's row, and not all the unnamed code of a module.
bool names_a_method(const FrameName& name) {
  return name.kind() == FrameName::Kind::method || name.kind() == FrameName::Kind::symbol;
}

// `calltree` takes the heaviest frame that has the text, so the start of a long name is enough.
std::string search_text_of(const FrameName& name) {
  constexpr size_t longest_search_text = 100;
  const std::string_view parameters = name.parameters().size() > evidence_name_room ? "(" : name.parameters();
  return std::string(
      first_units(fmt::format("{}{}", name.qualified_method(), parameters), longest_search_text));
}

Findings find_hot_method(const Survey& survey) {
  const auto& cpu = survey.part<CpuPart>();
  if (!cpu.running) return {};
  const Profile& running = *cpu.running;
  const auto percent = [&running](const FrameTotals& row) {
    return percent_of(row.exclusive.amount, running.total().amount);
  };
  std::vector<FrameTotals> rows = top_frames(running, Ranking::exclusive);
  std::erase_if(rows, [&](const FrameTotals& row) {
    return !hot_method_threshold.is_reached(row.exclusive.amount, percent(row)) ||
           !names_a_method(running.frame(row.frame).name);
  });
  if (rows.empty()) return {};
  // Under overload threads lose their cores in the framework's system calls, which then look hot.
  const auto own = std::find_if(rows.begin(), rows.end(), [&running](const FrameTotals& row) {
    return running.frame(row.frame).is_application;
  });
  const FrameTotals& hot = cpu.is_overloaded && own != rows.end() ? *own : rows.front();
  const std::string search_text = search_text_of(running.frame(hot.frame).name);
  return {{fmt::format("{} ran for {:.1f} ms, {:.1f}% of the CPU time{}.", leaf_in_evidence(running, hot),
                       hot.exclusive.amount, percent(hot), cpu.is_overloaded ? ", by a rough estimate" : ""),
           {"calltree", "--caller-callee " + shell_quoted(search_text)},
           hot.exclusive.amount}};
}

}  // namespace

std::vector<Rule> cpu_rules() {
  return {{.code = "hotMethod", .title = "A hot method", .find = find_hot_method}};
}

}  // namespace pvanalyze

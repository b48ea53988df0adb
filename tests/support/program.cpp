#include "support/program.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "pvanalyze/base/text.h"
#include "pvanalyze/cli/run.h"
#include "pvanalyze/sources/open.h"
#include "support/files.h"

namespace pvanalyze::test {
namespace {

std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  bool quoted = false;
  bool in_word = false;
  for (const char letter : line) {
    const bool separates = letter == ' ' && !quoted;
    if (!separates && !in_word) words.emplace_back();
    in_word = !separates;
    if (letter == '\'') {
      quoted = !quoted;
    } else if (in_word) {
      words.back() += letter;
    }
  }
  return words;
}

Result run_words(const std::vector<std::string>& words, Console console, const Opener& open) {
  Result result;
  console.out = [&result](std::string_view part) { result.out += part; };
  console.err = [&result](std::string_view part) { result.err += part; };
  result.code = cli::run(words, console, open);
  return result;
}

bool is_json(std::string_view output) {
  return Document::accept(output);
}

// Whether it has a header, and each row as many cells as that.
bool is_rectangular_csv(std::string_view output) {
  std::set<size_t> row_lengths;
  size_t cells = 1;
  bool is_quoted = false;
  for (const char letter : output) {
    if (letter == '"') is_quoted = !is_quoted;
    if (letter == ',' && !is_quoted) ++cells;
    if (letter == '\n') row_lengths.insert(std::exchange(cells, 1));
  }
  return row_lengths.size() == 1 && !is_quoted;
}

}  // namespace

Document Result::json() const {
  Document document = Document::parse(out, nullptr, false);
  if (document.is_discarded()) throw std::runtime_error("no JSON came: " + out.substr(0, 200) + err);
  return document;
}

Result run(std::string_view line, Console console) {
  return run_words(words_of(line), std::move(console), [](const std::string& path, const std::string& entry) {
    return open_path(testdata(path), entry);
  });
}

Result run(const Buffer& trace, std::string_view line) {
  return run_opening(line, [&trace](const std::string& /*path*/, const std::string& entry) {
    return open_input(input::Input(std::make_shared<MemoryStorage>(trace)), entry);
  });
}

Result run_opening(std::string_view line, const Opener& open) {
  std::vector<std::string> words = words_of(line);
  words.insert(words.begin() + 1, "TRACE");
  return run_words(words, {}, open);
}

Document json_of(std::string_view line) {
  return run(std::string(line) + " --format json").json();
}

Document json_of(const Buffer& trace, std::string_view line) {
  return run(trace, std::string(line) + " --format json").json();
}

const std::vector<std::string>& every_command_line() {
  static const std::vector<std::string> lines = [] {
    std::vector<std::string> all{"cpustacks --format speedscope --output -",
                                 "cpustacks --format folded --stack-source threadtime",
                                 "summary --format html", "events --format jsonl --limit 50 --payload a"};
    for (const std::string line : {"info",
                                   "summary",
                                   "gcstats --details",
                                   "gcstats --timeline --details --from 1 --to 900",
                                   "datas --tuning --samples --gen2",
                                   "datas --changes-only",
                                   "alloc --stacks --group-by namespace",
                                   "heap --top 5",
                                   "jitstats --top 5",
                                   "exceptions --stacks",
                                   "contention --stacks",
                                   "requests",
                                   "threadpool --stacks",
                                   "counters --timeline",
                                   "calltree --activity /",
                                   "io --top 5",
                                   "events --list",
                                   "events --limit 300 --stacks",
                                   "events --limit 300 --wide --process dotnet",
                                   "cpustacks --by-thread --group-by namespace",
                                   "cpustacks --stack-source alloc --hide System --focus .",
                                   "calltree --depth 0",
                                   "calltree --app --root . --depth 0",
                                   "alloc --benchmark --app",
                                   "calltree --hot-path --stack-source threadtime",
                                   "calltree --caller-callee a",
                                   "timeline --lanes gc,cpu,exceptions,alloc,jit,events,requests,threadpool",
                                   "snapshot --at 15",
                                   "diff gc-net10 --per-second"}) {
      all.push_back(line + " --format json");
      all.push_back(line + " --format text");
    }
    // The CSV of most commands is made from their JSON, so only those that write their own have a line.
    all.insert(all.end(), {"cpustacks --format chrome --stack-source threadtime", "cpustacks --format pprof",
                           "calltree --stack-source awaits", "events --format csv --limit 50",
                           "calltree --format csv --depth 0", "exceptions --format csv --stacks"});
    return all;
  }();
  return lines;
}

bool keeps_the_contract(std::string_view line, const Result& result) {
  if (result.code != 0) return result.code == 2 && result.err.starts_with("error: ");
  const auto asks_for = [line](std::string_view format) {
    return line.find(format) != std::string_view::npos;
  };
  if (asks_for("--format jsonl")) {
    const std::vector<std::string_view> rows = split(result.out, '\n');
    return rows.back().empty() && std::all_of(rows.begin(), rows.end() - 1, is_json);
  }
  if (asks_for("--format json") || asks_for("--format speedscope") || asks_for("--format chrome"))
    return is_json(result.out);
  if (asks_for("--format pprof")) return result.out.starts_with("\x1f\x8b");
  if (asks_for("--format csv") && !is_rectangular_csv(result.out)) return false;
  const auto is_control = [](char letter) { return letter != '\n' && static_cast<uint8_t>(letter) < ' '; };
  return std::none_of(result.out.begin(), result.out.end(), is_control);
}

double real(const Document& number) {
  return number.get<double>();
}

std::string text(const Document& string) {
  return string.get<std::string>();
}

Document row_with(const Document& rows, const std::string& key, std::string_view part) {
  for (const Document& row : rows) {
    if (text(row.at(key)).find(part) != std::string::npos) return row;
  }
  throw std::runtime_error("no row has " + std::string(part) + ": " + column(rows, key));
}

std::string column(const Document& rows, const std::string& key) {
  std::string joined;
  for (const Document& row : rows) {
    const Document& value = row.at(key);
    joined += (joined.empty() ? "" : " ") + (value.is_string() ? text(value) : value.dump());
  }
  return joined;
}

std::string keys_of(const Document& object) {
  std::string joined;
  for (auto member = object.begin(); member != object.end(); ++member) {
    joined += (joined.empty() ? "" : " ") + member.key();
  }
  return joined;
}

}  // namespace pvanalyze::test

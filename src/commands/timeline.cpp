#include <algorithm>
#include <set>

#include "pvanalyze/analysis/overview/subjects.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/units.h"
#include "pvanalyze/commands/registry.h"
#include "pvanalyze/report/json.h"
#include "pvanalyze/report/name_column.h"
#include "pvanalyze/report/rows.h"
#include "pvanalyze/report/table.h"

namespace pvanalyze {
namespace {

struct LaneResult {
  const Lane* lane;
  std::vector<LaneBucket> buckets;
  double peak = 0;

  bool is_empty() const {
    return std::none_of(buckets.begin(), buckets.end(),
                        [](const LaneBucket& bucket) { return bucket.height > 0 || bucket.has_events; });
  }
};

struct TimelineReport {
  Buckets layout;
  double to_ms = 0;
  std::vector<LaneResult> lanes;
  std::vector<Trait> traits;
};

std::vector<const Subject*> subjects_with_lanes() {
  std::vector<const Subject*> subjects = all_subjects();
  std::erase_if(subjects, [](const Subject* subject) { return !subject->lane; });
  return subjects;
}

Json timeline_json(const TimelineReport& report) {
  Json lanes = Json::object();
  for (const LaneResult& result : report.lanes) {
    Json& buckets = lanes[std::string(result.lane->name)];
    for (size_t index = 0; index < result.buckets.size(); ++index) {
      Json json;
      for (const Member& member : result.buckets[index].members)
        json[std::string(member.key)] = member_json(member);
      json["startMs"] = rounded(report.layout.start_ms(index), 3);
      if (!result.lane->method_title.empty()) {
        const std::optional<FrameName>& method = result.buckets[index].method;
        json["displayName"] = method ? Json(method->display()) : Json();
      }
      buckets.push_back(std::move(json));
    }
  }
  Json json{{"from", rounded(report.layout.from_ms, 1)},
            {"to", rounded(report.to_ms, 1)},
            {"bucketSizeMs", rounded(report.layout.size_ms, 1)},
            {"bucketCount", report.layout.count},
            {"lanes", lanes}};
  for (const Trait& trait : report.traits) json[std::string(trait.key)] = or_null(trait.value);
  return json;
}

// For CSV: the lanes side by side, each key after the name of its lane.
Json buckets_json(const Json& lanes) {
  Json rows = Json::array();
  for (auto lane = lanes.begin(); lane != lanes.end(); ++lane) {
    for (size_t index = 0; index < lane->size(); ++index) {
      const Json& bucket = lane->at(index);
      rows[index]["startMs"] = bucket["startMs"];
      for (const std::string& key : keys_of(bucket)) {
        if (key != "startMs") rows[index][lane.key() + "." + key] = bucket[key];
      }
    }
  }
  return rows;
}

// Each lane is a number and a bar that is scaled to the lane's peak. The bars shrink to fit the line.
void print_timeline(TextWriter text, const TimelineReport& report) {
  const auto with_methods =
      std::find_if(report.lanes.begin(), report.lanes.end(),
                   [](const LaneResult& result) { return !result.lane->method_title.empty(); });
  const bool has_methods = with_methods != report.lanes.end();
  const size_t lane_room =
      std::min<size_t>(text.room_after(has_methods ? 42 : 18), 200) / report.lanes.size();
  const size_t bar_width = std::clamp<size_t>(lane_room, 12, 20) - 10;

  std::vector<Column> columns{{"Start ms", 10}};
  std::vector<const LaneResult*> with_counts;
  std::string legend = "Each lane's bars are scaled to its own peak.";
  for (const LaneResult& result : report.lanes) {
    if (!result.lane->legend.empty()) legend += fmt::format(" {}", result.lane->legend);
    if (result.lane->count_title.empty()) continue;
    with_counts.push_back(&result);
    columns.push_back({std::string(result.lane->count_title), 5});
  }
  for (const LaneResult& result : report.lanes) {
    const std::string title(result.lane->title);
    columns.insert(columns.end(), {{title, std::max<size_t>(title.size(), 7)}, {"", bar_width, Align::left}});
  }
  if (has_methods) columns.push_back({std::string(with_methods->lane->method_title), 0, Align::left});

  text.heading(fmt::format("Timeline ({:.1f} - {:.1f} ms, {} buckets of {:.1f} ms)", report.layout.from_ms,
                           report.to_ms, report.layout.count, report.layout.size_ms));
  Table table(text, std::move(columns), {.gap = 1});
  std::vector<std::optional<FrameName>> methods(report.layout.count);
  for (size_t index = 0; has_methods && index < methods.size(); ++index)
    methods[index] = with_methods->buckets[index].method;
  const std::vector<std::optional<std::string>> names = fit_names(text, methods, table.last_column_room());
  for (size_t index = 0; index < report.layout.count; ++index) {
    std::vector<std::string> cells{fixed(report.layout.start_ms(index), 1)};
    for (const LaneResult* const result : with_counts) cells.push_back(result->buckets[index].count);
    for (const LaneResult& result : report.lanes) {
      const double height = result.buckets[index].height;
      cells.push_back(fixed(height, result.lane->decimals));
      cells.push_back(bar(percent_of(height, result.peak) / 100, bar_width));
    }
    if (names[index]) cells.push_back(*names[index]);
    table.row(cells);
  }
  text.blank();
  text.line("{}", legend);
  for (const Trait& trait : report.traits) {
    if (trait.value) text.line("{}: {}", trait.label, trait.words.value_or(*trait.value));
  }
}

class TimelineCommand final : public Command {
 public:
  Definition definition() const override {
    return {.name = "timeline",
            .summary = "GC, CPU, exceptions and more, side by side over time",
            .description =
                "Divides the trace, or the window, into buckets of equal length. It prints JSON unless "
                "you give --format text.",
            .examples = {"timeline trace.nettrace --format text --buckets 20",
                         "timeline trace.nettrace --lanes gc,alloc --from 0.1s --to 0.4s"},
            .topic = &topics::everything,
            .formats = {Format::json, Format::text},
            .tables = timeline_tables()};
  }

  void declare(Options& options) override {
    options.add({"--lanes", "LIST", "The lanes to show, with commas between them",
                 [this](const std::string& list) { set_lanes(list); }, default_lanes(), lane_names()});
    options.count("--buckets", bucket_count_, "Divide the time into N buckets, from 5 to 200");
  }

  Outcome run(Session& session) override {
    const std::string& table = session.settings().table;
    if (!table.empty() && table != "buckets") set_lanes(table);
    if (lanes_.empty()) set_lanes(default_lanes());
    const double to_ms = session.window().to_ms;
    return run_until(session, to_ms < forever_ms ? to_ms : session.trace().likely_duration_ms(),
                     to_ms == forever_ms);
  }

 private:
  // The buckets are laid out before the pass. If their end was a guess that proves wrong, it is made again.
  Outcome run_until(Session& session, double end_ms, bool is_guess) {
    Trace& trace = session.trace();
    const Window& window = session.window();
    TimelineReport report;
    report.to_ms = std::max(window.from_ms, end_ms);
    const auto count = static_cast<uint32_t>(std::clamp<size_t>(bucket_count_, 5, 200));
    report.layout = {window.from_ms, (report.to_ms - window.from_ms) / count, count};

    Dispatcher events(window);
    const std::vector<const Subject*> subjects = subjects_with_lanes();
    LaneInputs inputs{events, trace.header(), report.layout};
    std::vector<std::pair<const Subject*, std::unique_ptr<LaneAnalyzer>>> analyzers;
    for (const size_t lane : lanes_)
      analyzers.emplace_back(subjects[lane], subjects[lane]->lane->make(inputs));
    const PassReport pass = trace.read(events);
    if (is_guess && pass.duration_ms != end_ms) return run_until(session, pass.duration_ms, false);

    if (window.from_ms < pass.duration_ms && report.layout.start_ms(count - 1) > pass.duration_ms) {
      session.messages().note(
          fmt::format("the trace ends at {:.1f} ms; the later buckets are empty because nothing was recorded",
                      pass.duration_ms));
    }

    std::vector<const Topic*> empty_topics;
    for (const auto& [subject, analyzer] : analyzers) {
      LaneResult& result = report.lanes.emplace_back(LaneResult{&*subject->lane, analyzer->finish(pass)});
      for (const LaneBucket& bucket : result.buckets) result.peak = std::max(result.peak, bucket.height);
      for (Trait& trait : analyzer->traits()) report.traits.push_back(std::move(trait));
      if (result.is_empty()) empty_topics.push_back(subject->topic);
    }
    if (session.format() != Format::text) {
      Json json = timeline_json(report);
      if (session.format() == Format::csv) json.update({{"buckets", buckets_json(json.at("lanes"))}});
      session.print(json);
    } else if (window.from_ms <= pass.duration_ms) {
      print_timeline(session.text(), report);
    }
    return {empty_topics};
  }

  static std::vector<std::string> lane_names() {
    std::vector<std::string> names;
    for (const Subject* const subject : subjects_with_lanes()) names.emplace_back(subject->lane->name);
    return names;
  }

  static std::vector<std::string> timeline_tables() {
    std::vector<std::string> tables = lane_names();
    tables.insert(tables.begin(), "buckets");
    return tables;
  }

  static std::string default_lanes() {
    std::string list;
    for (const Subject* const subject : subjects_with_lanes()) {
      if (subject->lane->is_default)
        list += fmt::format("{}{}", list.empty() ? "" : ",", subject->lane->name);
    }
    return list;
  }

  void set_lanes(std::string_view list) {
    lanes_.clear();
    for (const std::string_view name : split(list, ',')) {
      if (!trim(name).empty()) lanes_.insert(parse_choice("--lanes", trim(name), lane_names()));
    }
    if (lanes_.empty()) throw UsageError("--lanes takes at least one lane, such as gc,cpu");
  }

  std::set<size_t> lanes_;  // places in subjects_with_lanes
  size_t bucket_count_ = 50;
};

}  // namespace

std::unique_ptr<Command> make_timeline() {
  return std::make_unique<TimelineCommand>();
}

}  // namespace pvanalyze

// What an analysis hands over to be shown as it is: a labelled value, a table, or a chart over time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace pvanalyze {

struct Fact {
  std::string label;
  std::string value;
  std::string detail;
};

// A member of a JSON object.
struct Member {
  std::string_view key;
  std::variant<uint64_t, double, bool, std::optional<std::string>, std::optional<uint64_t>> value;
  std::optional<int> decimals = 2;  // of a double; nothing keeps them all
};

inline Member number_or_null(std::string_view key, std::optional<double> number, int decimals = 2) {
  return number ? Member{key, *number, decimals} : Member{key, std::optional<std::string>()};
}

// Each row has a name and some figures.
struct FigureTable {
  struct Figure {
    std::string text;
    std::optional<double> value;  // by which it sorts
  };

  struct Row {
    std::string name;
    std::vector<Figure> figures;
  };

  std::vector<std::string> headings;  // the first is that of the names
  size_t sorted_column = 0;           // by which the rows fall
  std::vector<Row> rows;
};

struct Chart {
  enum class Kind : uint8_t { stacked_areas, spikes, steps };

  // Chooses a series' colour, where that should mean something.
  enum class Tone : uint8_t { good, bad, idle };

  struct Series {
    std::string name;
    std::vector<std::optional<double>> values;  // one for each time
    std::optional<Tone> tone;
  };

  // A level that is drawn across the chart.
  struct Mark {
    std::string label;
    double value = 0;
  };

  std::string title;
  Kind kind{};
  std::string unit;
  double from_ms = 0;
  double to_ms = 0;
  std::vector<double> times_ms;  // rising
  std::vector<Series> series;
  std::string caption;
  std::optional<Mark> mark;
};

}  // namespace pvanalyze

// The source for a file of finished results. Its reader fills it when the file is opened.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pvanalyze/schema/finished/finished.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

struct FinishedFile {
  struct Entry {
    double time_ms = 0;
    std::string_view name;
    std::unique_ptr<const FinishedResult> result;
  };

  template <class Struct>
  void add(double time_ms, Struct result) {
    entries.push_back({time_ms, Struct::name, std::make_unique<Struct>(std::move(result))});
  }

  void warn(std::string_view code, std::string message) { remarks.push_back({code, std::move(message)}); }
  void note(std::string message) { warn({}, std::move(message)); }

  TraceHeader header{.pointer_size = 0};
  double duration_ms = 0;
  Damage damage;
  std::vector<Warning> remarks;
  std::vector<Entry> entries;  // in any order
};

// `kind` is what users call such a file: ".gcdump".
std::unique_ptr<EventSource> source_of(FinishedFile file, std::string_view kind);

}  // namespace pvanalyze

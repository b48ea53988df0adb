// The table of the file formats that can be read. docs/architecture.md says how to add one.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pvanalyze/sources/input/input.h"
#include "pvanalyze/trace/event_source.h"

namespace pvanalyze {

struct FileFormat {
  // For what cannot be looked into, such as a packed entry of a zip. All else is told by its content.
  std::string_view extension;

  // Whether a file is of this format, by as many of its first bytes.
  bool (*is_start)(Bytes start);
  size_t start_bytes;

  // Where such a file begins, if lines of text stand before it.
  std::vector<std::string_view> signatures;

  // Throws InputError.
  std::unique_ptr<EventSource> (*open)(input::Input input);

  // Whether only a copy in text mode can have put a carriage return before each of its first line feeds.
  bool has_bare_line_feeds = true;
};

// Those that need the fewest bytes come first.
const std::vector<FileFormat>& file_formats();

// Null if it has none of them. A slow pipe is kept waiting for no more bytes than are needed.
const FileFormat* format_of(input::Input& input);
const FileFormat* format_of(Bytes start);

// Whether one of their extensions is in it, as in "a.nettrace.gz".
bool has_trace_name(std::string_view name);

// ".etl, .gcdump or .nettrace"
std::string extension_list();

}  // namespace pvanalyze

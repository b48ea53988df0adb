#include "pvanalyze/listings/source_files.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "pvanalyze/base/digest.h"
#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/file.h"
#include "pvanalyze/base/system.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/base/unicode.h"
#include "pvanalyze/listings/whole_file.h"

namespace pvanalyze {
namespace {

constexpr size_t largest_source_file = size_t{64} << 20;
constexpr size_t longest_statement_shown = 200;
constexpr size_t deepest_source_folder = 32;

std::unique_ptr<Storage> map_source_file(const std::string& path) {
  if (!is_regular_file(path)) return nullptr;
  try {
    std::unique_ptr<Storage> file = File::open_to_read(path).map();
    return file && file->bytes().size() <= largest_source_file ? std::move(file) : nullptr;
  } catch (const InputError&) {
    return nullptr;
  }
}

std::string with_line_ends(std::string_view text, std::string_view line_end) {
  std::vector<std::string_view> lines = split(text, '\n');
  for (std::string_view& line : lines) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  return fmt::format("{}", fmt::join(lines, line_end));
}

std::string hex_text_of(Bytes digest) {
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

// Git changes the line ends of a file between systems, and that moves no line.
bool has_checksum(Bytes file, std::string_view checksum) {
  const auto fits = [checksum](std::string_view content) {
    return checksum ==
           hex_text_of(as_bytes(checksum.size() == 2 * sha1_bytes ? sha1_of(content) : sha256_of(content)));
  };
  const std::string_view text = as_chars(file);
  return fits(text) || fits(with_line_ends(text, "\n")) || fits(with_line_ends(text, "\r\n"));
}

std::vector<std::string> trimmed_lines_of(Bytes file) {
  const std::string text = decoded_text(file);
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view shown = first_units(trim(line), longest_statement_shown);
    lines.push_back(fmt::format("{}{}", shown, shown.size() < trim(line).size() ? "..." : ""));
  }
  return lines;
}

// "A.cs" or "A.cs and 2 more"
std::string first_and_count(const std::vector<std::string_view>& paths) {
  const std::string_view first = file_name_of(paths.front());
  return paths.size() == 1 ? std::string(first) : fmt::format("{} and {} more", first, paths.size() - 1);
}

}  // namespace

SourceFiles::SourceFiles(std::vector<std::string> folders) : folders_(std::move(folders)) {
  for (const std::string& folder : folders_) {
    std::error_code error;
    if (!std::filesystem::is_directory(system::to_path(folder), error))
      throw InputError(fmt::format("--source takes a folder, and '{}' is none", folder));
  }
  folders_.emplace_back(".");
}

std::optional<Statement> SourceFiles::statement(const pdb::PortablePdb& pdb,
                                                const pdb::SequencePoint& point) {
  if (point.line == 0) return std::nullopt;
  const auto [known, is_new] = documents_.try_emplace({pdb.signature(), point.document});
  if (const std::optional<std::string> path = is_new ? pdb.document_path(point.document) : std::nullopt)
    known->second = &source(*path, hex_text_of(pdb.document_checksum(point.document)),
                            pdb.embedded_source(point.document));
  return known->second != nullptr ? std::optional(known->second->statement(point.line)) : std::nullopt;
}

Statement SourceFiles::statement(const SourceLine& line, const std::string& checksum) {
  return source(line.file, checksum, std::nullopt).statement(line.number);
}

Statement SourceFiles::Source::statement(uint32_t line) const {
  return {{path, line}, line >= 1 && line <= lines.size() ? lines[line - 1] : ""};
}

SourceFiles::Source& SourceFiles::source(const std::string& path, const std::string& checksum,
                                         const std::optional<std::vector<uint8_t>>& embedded) {
  const auto [known, is_new] = sources_.try_emplace({path, checksum}, Source{path});
  Source& source = known->second;
  if (is_new && embedded) source.lines = trimmed_lines_of(*embedded);
  if (!is_new || embedded) return source;
  for (const std::string& place : places_of(path)) {
    const std::unique_ptr<Storage> file = map_source_file(place);
    if (!file) continue;
    source.has_changed = !has_checksum(file->bytes(), checksum);
    if (source.has_changed) continue;
    source.lines = trimmed_lines_of(file->bytes());
    break;
  }
  return source;
}

// A checkout can lie anywhere, so each ending of the path is tried under each folder.
std::vector<std::string> SourceFiles::places_of(const std::string& built_path) const {
  std::string path = built_path;
  std::replace(path.begin(), path.end(), '\\', '/');
  const std::vector<std::string_view> parts = split(path, '/');
  std::vector<std::string> places;
  for (const std::string& folder : folders_) {
    for (size_t count = 1; count <= std::min(parts.size(), deepest_source_folder); ++count)
      places.push_back(fmt::format("{}/{}", folder, fmt::join(std::span(parts).last(count), "/")));
  }
  // Windows would log in to another machine just to look at a path such as \\host\share or \??\UNC\host.
  if (!path.starts_with("//") && !path.starts_with("/?")) places.push_back(path);
  return places;
}

std::vector<std::string> SourceFiles::notes() const {
  std::vector<std::string_view> changed;
  std::vector<std::string_view> missing;
  for (const auto& [document, source] : sources_) {
    if (source.lines.empty()) (source.has_changed ? changed : missing).push_back(source.path);
  }
  std::vector<std::string> notes;
  if (!changed.empty()) {
    notes.push_back(fmt::format("no source text for {}: the file has changed since this build",
                                first_and_count(changed)));
  }
  if (!missing.empty()) {
    notes.push_back(fmt::format("no source text for {}: give the folder of the sources with --source",
                                first_and_count(missing)));
  }
  return notes;
}

}  // namespace pvanalyze

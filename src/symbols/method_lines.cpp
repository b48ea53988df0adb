#include "pvanalyze/symbols/method_lines.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>

#include "pvanalyze/base/text.h"
#include "pvanalyze/trace/value_text.h"

namespace pvanalyze {
namespace {

std::optional<uint32_t> stored_number(std::string_view digits) {
  uint32_t number = 0;
  const bool is_read =
      std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc();
  return is_read ? std::optional(number) : std::nullopt;
}

// What follows the offset and the line. A piece of so many branches or calls is no candidate for merging.
std::string stored_text_of(const il::CodePiece& piece) {
  constexpr size_t longest_text = 2000;
  const std::string text = fmt::format(":{}:{:d}:{}:{}", piece.work, piece.ends_in_store,
                                       fmt::join(piece.next, ","), fmt::join(piece.calls, ","));
  return text.size() <= longest_text ? text : fmt::format(":{}:0::", piece.work);
}

il::CodePiece stored_piece(std::span<const std::string_view> parts) {
  il::CodePiece piece{stored_number(parts[0]).value_or(0), parts[1] == "1"};
  for (const std::string_view offset : split(parts[2], ',')) {
    if (const std::optional<uint32_t> next = stored_number(offset)) piece.next.push_back(*next);
  }
  for (const std::string_view call : split(parts[3], ',')) {
    if (!call.empty()) piece.calls.emplace_back(call);
  }
  return piece;
}

}  // namespace

std::optional<MethodLines> MethodLines::read(const pdb::PortablePdb& symbols, uint32_t token,
                                             const il::Assembly* assembly) {
  MethodLines lines;
  std::map<uint32_t, size_t> files;  // by document
  for (const pdb::SequencePoint& point : symbols.sequence_points(token)) {
    const auto [file, is_new] = files.try_emplace(point.document, files.size());
    if (is_new) {
      std::optional<std::string> path = symbols.document_path(point.document);
      if (!path) return std::nullopt;
      lines.checksums_[*path] = hex_of(symbols.document_checksum(point.document));
      lines.files_.push_back(std::move(*path));
    }
    lines.points_[point.il_offset] = {file->second, point.line};
  }
  if (assembly != nullptr && lines.points_.contains(0)) lines.add_pieces(*assembly, token);
  return lines;
}

void MethodLines::add_pieces(const il::Assembly& assembly, uint32_t token) {
  std::set<uint32_t> statement_offsets;
  for (const auto& [il_offset, point] : points_) statement_offsets.insert(il_offset);
  pieces_ = il::pieces_of(assembly, token, std::move(statement_offsets));
  for (const auto& [il_offset, piece] : pieces_)
    points_.try_emplace(il_offset, std::prev(points_.upper_bound(il_offset))->second);
}

std::optional<MethodLines::Statement> MethodLines::at(uint32_t il_offset) const {
  const auto latest = std::make_reverse_iterator(points_.upper_bound(il_offset));
  for (auto point = latest; point != points_.rend(); ++point) {
    const auto& [file, line] = point->second;
    if (line != 0) return Statement{{files_[file], line}, point != latest};
  }
  return std::nullopt;
}

std::string MethodLines::checksum_of(const std::string& file) const {
  const auto found = checksums_.find(file);
  return found == checksums_.end() ? "" : found->second;
}

std::vector<collector::MethodLines> MethodLines::as_events(const pdb::Signature& signature,
                                                           uint32_t token) const {
  constexpr size_t longest_list = 16'000;  // Other readers take no payload of over 64 KB.
  std::vector<collector::MethodLines> events;
  for (const auto& [il_offset, point] : points_) {
    const std::string& file = files_[point.file];
    if (events.empty() || events.back().file != file || events.back().lines.size() > longest_list)
      events.push_back({{}, hex_of(signature), token, file, {}, checksum_of(file)});
    std::string& list = events.back().lines;
    list += fmt::format("{}{}:{}", list.empty() ? "" : " ", il_offset, point.line);
    if (const auto piece = pieces_.find(il_offset); piece != pieces_.end())
      list += stored_text_of(piece->second);
  }
  return events;
}

void MethodLines::add(const collector::MethodLines& event) {
  files_.push_back(event.file);
  checksums_[event.file] = event.checksum;
  for (const std::string_view entry : split(event.lines, ' ')) {
    const std::vector<std::string_view> parts = split(entry, ':');
    if (parts.size() < 2) continue;
    const std::optional<uint32_t> il_offset = stored_number(parts[0]);
    const std::optional<uint32_t> line = stored_number(parts[1]);
    if (!il_offset || !line) continue;
    points_[*il_offset] = {files_.size() - 1, *line};
    if (parts.size() >= 6) pieces_[*il_offset] = stored_piece(std::span(parts).subspan(2));
  }
}

StoredLines::StoredLines(Dispatcher& events) {
  events.on<collector::MethodLines>(
      [this](const Event& /*event*/, const collector::MethodLines& stored) {
        methods_[{stored.pdb_signature, stored.token}].add(stored);
      },
      whole_trace);
}

const MethodLines* StoredLines::find(const pdb::Signature& signature, uint32_t token) const {
  const auto found = methods_.find({hex_of(signature), token});
  return found == methods_.end() ? nullptr : &found->second;
}

}  // namespace pvanalyze

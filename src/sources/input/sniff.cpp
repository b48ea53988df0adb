#include "sniff.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "pvanalyze/base/errors.h"
#include "pvanalyze/base/text.h"
#include "pvanalyze/sources/formats.h"
#include "pvanalyze/sources/serializer.h"

namespace pvanalyze::input {
namespace {

using namespace std::string_view_literals;

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_text(std::string_view start) {
  return std::all_of(start.begin(), start.end(), [](char letter) {
    return static_cast<uint8_t>(letter) >= ' ' || holds("\t\r\n\x1b", {&letter, 1});
  });
}

bool is_mangled_into_utf16(std::string_view start) {
  return holds(start.substr(0, 20), "N\0e\0t\0t\0r\0a\0c\0e"sv) ||
         holds(start.substr(0, 32), "!\0F\0a\0s\0t\0"sv);
}

bool is_tar(std::string_view start) {
  constexpr size_t signature_at = 257;
  return start.size() > signature_at && start.substr(signature_at).starts_with("ustar");
}

bool is_other_archive(std::string_view start) {
  constexpr std::array signatures = {"\xFD\x37zXZ"sv, "BZh"sv, "\x28\xB5\x2F\xFD"sv, "7z\xBC\xAF"sv,
                                     "Rar!"sv};
  return std::any_of(signatures.begin(), signatures.end(),
                     [&](auto magic) { return start.starts_with(magic); });
}

std::string what_it_is(std::string_view start) {
  if (start.empty()) {
    return "it is empty; the recording or the copy failed before anything was written, so make it again";
  }
  if ("Nettrace"sv.starts_with(start)) return "it is truncated within its header, so it holds no events";
  if (is_mangled_into_utf16(start)) {
    return "it is a trace that was turned into UTF-16 text, as a PowerShell '>' redirect does, which loses "
           "bytes for good; copy it again as binary (kubectl cp, or the redirect of cmd or PowerShell 7.4)";
  }
  if (is_tar(start)) {
    return "it is a tar archive, which pvanalyze does not look into; unpack it first with 'tar -xf', or pipe "
           "the trace out of it with 'tar -xOf ARCHIVE NAME'";
  }
  if (start.starts_with("version https://git-lfs")) {
    return "it is a Git LFS pointer, not the trace itself; run 'git lfs pull' to fetch the trace";
  }
  if (start.starts_with(serializer_start) && holds(start, "TraceLog")) {
    return "it is an ETLX cache file; give the .nettrace or .etl file that it was made from";
  }
  if (start.starts_with("\xD0\xCF\x11\xE0")) {
    return "it is an OLE compound file, as some of Visual Studio's .diagsession files are; unpack it with "
           "7-Zip, and give the .etl file inside it";
  }
  if (is_other_archive(start)) return "it is an archive other than gzip or zip; unpack it first";
  if (!is_text(start)) {
    return fmt::format(
        "it is not a {} file, nor a gzip or zip of one; record a trace with 'pvanalyze collect' or "
        "'dotnet-trace collect'",
        extension_list());
  }
  const bool is_json = trim(start).starts_with('{') || trim(start).starts_with('[');
  if (is_json && (holds(start, "speedscope") || holds(start, "\"activeProfileIndex\""))) {
    return "it is a SpeedScope JSON export; open it at https://www.speedscope.app, or give the .nettrace "
           "file that it was made from";
  }
  return std::string(is_json ? "it is JSON" : "it is plain") +
         " text, not a trace; give the .nettrace file that 'pvanalyze collect' or 'dotnet-trace collect' "
         "wrote";
}

}  // namespace

Kind kind_of(Bytes start) {
  const std::string_view chars = as_chars(start);
  if (format_of(start) != nullptr) return Kind::trace;
  if (chars.starts_with("\x1F\x8B")) return Kind::gzip;
  if (chars.starts_with("PK\x03\x04") || chars.starts_with("PK\x05\x06")) return Kind::zip;
  return leading_text_size(start) > 0 ? Kind::after_text : Kind::other;
}

// Signatures begin with letters, so one may start a little before the first byte that is no text.
size_t leading_text_size(Bytes start) {
  const std::string_view chars = as_chars(start).substr(0, sniffed_bytes);
  if (is_tar(chars)) return 0;
  size_t text_end = 0;
  while (text_end < chars.size() && is_text(chars.substr(text_end, 1))) ++text_end;
  std::vector<std::string_view> signatures;
  for (const FileFormat& format : file_formats())
    signatures.insert(signatures.end(), format.signatures.begin(), format.signatures.end());
  signatures.insert(signatures.end(), {"\x1F\x8B\x08"sv, "PK\x03\x04"sv});
  for (const std::string_view signature : signatures) {
    const size_t found = chars.substr(0, text_end + signature.size()).find(signature);
    if (found != std::string_view::npos) return found;
  }
  return 0;
}

void refuse_other(Bytes start) {
  throw InputError(what_it_is(as_chars(start).substr(0, sniffed_bytes)));
}

}  // namespace pvanalyze::input
